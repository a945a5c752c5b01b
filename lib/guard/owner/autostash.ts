// Whether a rebase, merge or pull first stashes what is uncommitted, by an option or by git's settings.
import type { Checkout } from '../../checkout/checkout.ts';
import { gitTextAsync, readingAt } from '../../checkout/git.ts';
import { branchOf } from '../../checkout/project.ts';
import type { GitCall, Uncommitted } from '../../shell/effects.ts';
import type { Root } from '../../store/root.ts';
import { mayAutostash } from './call.ts';

const KEYS = String.raw`^((rebase|merge|pull)\.autostash|(pull|branch\..*)\.rebase)$`;

/** Given `key=value`, or a key alone for one that is on. The last of each counts. */
const switchesOf = (settings: string[]): Map<string, boolean> =>
  new Map(
    settings.map((setting) => {
      const [key = '', value = 'true'] = setting.split(/[=\n]/);
      return [key.toLowerCase(), !/^(false|no|off|0|)$/i.test(value)];
    }),
  );

/** What the last of `--NAME`, `--NAME=VALUE` and `--no-NAME` says. */
const optionAmong = (words: string[], name: string): boolean | undefined =>
  switchesOf(words.map((word) => word.replace(/^--no-(.*)/, '--$1=false'))).get(`--${name}`);

async function isOnBySettings(
  root: Root,
  { words, settings }: GitCall,
  checkout: Checkout,
): Promise<boolean> {
  const args = ['config', '-z', '--get-regexp', KEYS];
  const stored = await gitTextAsync(readingAt(root, checkout.path), args, { accept: [1] });
  const switches = switchesOf([...stored.split('\0'), ...settings]);
  if (words[0] !== 'pull') return switches.get(`${words[0]}.autostash`) ?? false;
  const rebases =
    optionAmong(
      words.map((word) => word.replace(/^-r$/, '--rebase')),
      'rebase',
    ) ??
    switches.get(`branch.${branchOf(checkout)}.rebase`.toLowerCase()) ??
    switches.get('pull.rebase');
  return switches.get('pull.autostash') ?? switches.get(`${rebases ? 'rebase' : 'merge'}.autostash`) ?? false;
}

/** They come back afterwards, unless there is a conflict. */
export async function autostashed(
  root: Root,
  call: GitCall,
  checkout: Checkout,
): Promise<Uncommitted | undefined> {
  const isOn =
    mayAutostash(call) &&
    (optionAmong(call.words, 'autostash') ?? (await isOnBySettings(root, call, checkout)));
  return isOn ? { fate: 'stashed', kinds: ['staged', 'modified'], pathspecs: [] } : undefined;
}
