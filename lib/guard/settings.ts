// An agent must not free itself: a call that changes rootbound's settings, a binding or the install is put to the user.
import { basename, dirname, join, resolve } from 'node:path';
import { findCheckout } from '../checkout/checkout.ts';
import { contains } from '../paths/containment.ts';
import { bindingsFolder } from '../store/bindings.ts';
import { PROJECT_CONFIG, userConfigFile } from '../store/config.ts';
import { exists, realPath } from '../system/files.ts';
import type { Change } from './call.ts';
import { isFileChange } from './changes.ts';
import type { Rule, RuleContext } from './rules.ts';

/** As a file, a package with a version, or a git URL. */
const PROGRAM = /(^|[/:])rootbound(\.git)?([@#][^/]*)?$/;
const VALUED = ['-C', '--root', '--session'];
/** Those that the tracer does not see through, as it does `npx`. */
const LAUNCHER = /(^|\/)(node|npm|pnpm|yarn|bun)$/;

function ownCommandDoes(words: string[]): string | undefined {
  const operands = words.filter(
    (word, index) => !word.startsWith('-') && !VALUED.includes(words[index - 1] ?? ''),
  );
  const start = operands.findIndex((word) => PROGRAM.test(word));
  const isRun = start === 0 || (start > 0 && LAUNCHER.test(operands[0] ?? ''));
  if (!isRun || words.includes('--help') || words.includes('--dry-run')) return undefined;
  const [verb, operand] = operands.slice(start + 1);
  if (verb === 'bind' && operand !== undefined) return 'changes which checkout a session is bound to';
  return verb === 'uninstall' ? "takes rootbound's hooks out" : undefined;
}

/** One in a subfolder of a checkout is never read. On a volume that ignores case, any spelling is. */
const isProjectConfig = (path: string): boolean =>
  basename(path).toLowerCase() === PROJECT_CONFIG &&
  (findCheckout(dirname(path))?.path ?? dirname(path)) === dirname(path);

function changedSettings({ root, call, claim }: RuleContext): string | undefined {
  if (call.changes.length === 0) return undefined;
  const tops = [claim?.own?.path ?? findCheckout(call.cwd)?.path ?? [], claim?.project ?? []].flat();
  const stored = [userConfigFile(root), bindingsFolder(root)];
  // A settings file may be a link, as into a repository of dotfiles.
  const guarded = [
    ...stored,
    ...stored.map(realPath),
    ...tops.map((top) => realPath(join(top, PROJECT_CONFIG))),
  ];
  const isGuarded = (path: string): boolean =>
    isProjectConfig(path) || guarded.some((one) => contains(one, path));
  function pathsOf({ effect }: Change): string[] {
    if (effect.kind === 'git') {
      const { action, folder } = effect;
      return action.type === 'change' && action.files
        ? action.paths.map((typed) => resolve(folder, typed))
        : [];
    }
    if (!isFileChange(effect)) return [];
    const held =
      effect.kind === 'delete' ? stored.filter((one) => contains(effect.path, one) && exists(one)) : [];
    return [effect.path, ...held];
  }
  return call.changes.flatMap(pathsOf).find(isGuarded);
}

export const askAboutSettings: Rule = (context) => {
  const runs = context.call.command?.trace?.runs ?? [];
  const file = changedSettings(context);
  const does = file
    ? `changes rootbound's settings in ${file}`
    : runs.map(({ words }) => ownCommandDoes(words)).find(Boolean);
  return does === undefined
    ? undefined
    : { decision: 'ask', reason: `This call ${does}, and that is for the user to do or allow.` };
};
