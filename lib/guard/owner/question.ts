// What the user is asked about a running session's work, with a way on.
import { relative } from 'node:path';
import { findCheckout } from '../../checkout/checkout.ts';
import { parseOptions } from '../../shell/options.ts';
import { isKnown } from '../../shell/text.ts';
import { realPath } from '../../system/files.ts';
import { shellCommand } from '../../system/text.ts';
import { mayAutostash, type OwnedCall } from './call.ts';
import type { Fate } from './risks.ts';
import type { Stake, Threat } from './threats.ts';
import { describeSession, listSome } from './wording.ts';

const VERBS: Record<Fate, string> = {
  discarded: 'destroy',
  changed: 'change',
  moved: 'move',
  stashed: 'stash',
  taken: 'take',
};

function commitOptions(words: string[]): string[] {
  const options = parseOptions(words, { valued: '-m --message' });
  const kept = ['--amend', '--no-edit'].filter((flag) => options.has(flag));
  const messages = options.values('-m --message');
  const isShort = messages.every((text) => isKnown(text) && !text.includes('\n'));
  const given = isShort && (messages.length > 0 || options.has('--no-edit')) ? messages : ['MESSAGE'];
  return [...kept, ...given.flatMap((text) => ['-m', text])];
}

function verbFor({ step, fate }: Stake): string[] | undefined {
  if (fate === 'moved' || (step.kind !== 'git' && step.kind !== 'shared')) return undefined;
  const [verb, ...rest] = step.words;
  if (verb === 'commit') return [verb, ...commitOptions(rest)];
  if (verb === 'clean') return [verb, '-f'];
  if (fate === 'taken') return ['add'];
  if (fate === 'stashed') return ['stash', 'push', '--include-untracked'];
  return step.uncommitted?.kinds.includes('staged') ? ['restore', '--staged', '--worktree'] : ['restore'];
}

/** The same command for the caller's own files alone, where git has one. It runs where the call would have started. */
function narrowed({ command }: OwnedCall, stake: Stake, files: string[]): string | undefined {
  const verb = verbFor(stake);
  if (!verb || !command) return undefined;
  const top = stake.repository.path;
  const isThere = findCheckout(command.folder)?.path === top;
  const names = files.map((file) => relative(isThere ? realPath(command.folder) : top, file));
  const start = shellCommand(['git', ...(isThere ? [] : ['-C', top]), ...verb, '--']);
  return `${start} ${names.length > 0 ? shellCommand(names) : 'FILE...'}`;
}

function recoveryAdvice(call: OwnedCall, { stake, mine, shared }: Threat): string[] {
  if (!mine)
    return [
      'Leave that worktree out of it. To see who works where, and what can be removed: rootbound worktrees',
    ];
  if (stake.step.kind === 'git' && mayAutostash(stake.step))
    return [
      'With --no-autostash at its end, git leaves those files alone, and stops if they are in its way.',
    ];
  const own = narrowed(call, stake, mine);
  return [
    own ? `Name only your own files: ${own}` : 'Leave those files out of it.',
    ...(stake.fate === 'taken' && shared.length > 0
      ? ["A file that you have edited too passes if you name it, and the other's lines then go with it."]
      : []),
  ];
}

function describeThreat({ caller }: OwnedCall, { stake, owner, theirs }: Threat): string {
  const { step, fate, checkout } = stake;
  const isOwn = owner.id === caller?.sessionId;
  const whose = isOwn ? 'a running subagent of this session' : `the running ${describeSession(owner)}`;
  const files = listSome(theirs.map((file) => relative(checkout.path, file)));
  const what = step.part === '' ? 'This call' : `\`${step.part.split('\n')[0]?.slice(0, 200)}\``;
  return `${what} would ${VERBS[fate]} uncommitted work of ${whose}, in ${checkout.path}: ${files}.`;
}

/** The user's answer is for the whole call, so every session that it would harm is named. */
export function questionAbout(call: OwnedCall, threats: Threat[]): string {
  const named = new Set<string>();
  const news = threats.filter(({ owner, theirs }) => {
    const before = named.size;
    for (const file of theirs) named.add(`${owner.id} ${file}`);
    return named.size > before;
  });
  return [
    ...news.map((threat) => describeThreat(call, threat)),
    ...new Set(news.flatMap((threat) => recoveryAdvice(call, threat))),
    'Or wait until that work is committed, or its author has ended.',
  ].join('\n');
}
