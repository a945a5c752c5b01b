// git runs husky's generated folder, `.husky/_`. It is ignored, so rootbound can join it, but a new worktree
// lacks it and every `npm install` writes it anew.
import { rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exists, namesIn, realPath } from '../../system/files.ts';
import {
  GIT_HOOKS,
  hasBlock,
  ownLines,
  readScript,
  removeBlock,
  withBlock,
  withoutBlock,
  writeHook,
  writeIfChanged,
} from './block.ts';
import { blockInScript, callDispatcher, DISPATCHER_BY_GIT } from './calls.ts';

const ENABLED = '[ "${HUSKY-}" != 0 ]';

/** Goes into a worktree's copy of `h`, through which husky runs every hook of the team's. */
const AWAIT_DEPENDENCIES = `# The team's hooks wait until this checkout has its dependencies.
[ -d node_modules ] || [ -d "\${0%/*}/../../node_modules" ] || [ -f .pnp.cjs ] || exit 0`;

/** husky does not write this hook, so it outlives the others and brings them back at the next `git add`. */
const WATCHDOG = 'post-index-change';

function generatedBlock(hook: string, dispatcher: string): string {
  if (hook === WATCHDOG) {
    const isOverwritten = '! PATH=$PATH:/usr/bin:/bin grep -qs rootbound "${0%/*}/pre-commit"';
    return callDispatcher(hook, dispatcher, `${ENABLED} && ${isOverwritten}`);
  }
  // This tells the shared block, in the tracked script, that the call is made here.
  return `export ROOTBOUND_HOOK=${hook}\n${blockInScript(hook, dispatcher, ENABLED)}`;
}

/** `h` comes last, because its presence says that the copy is whole. A hook that is there, such as LFS's, stays. */
function copyGenerated(source: string, target: string): void {
  for (const name of namesIn(source).filter((name) => name !== 'h' && !name.startsWith('.'))) {
    const stats = statSync(join(source, name));
    if (!stats.isFile() || ownLines(join(target, name)) !== undefined) continue;
    writeIfChanged(join(target, name), withoutBlock(readScript(join(source, name)) ?? ''), stats.mode);
  }
  writeIfChanged(join(target, 'h'), withBlock(readScript(join(source, 'h')) ?? '', AWAIT_DEPENDENCIES));
}

/** Makes hooks run in one checkout. `all` are the checkouts from which husky's folder may be copied. */
export function joinHusky(checkout: string, folder: string, all: string[], dispatcher: string): boolean {
  const target = join(checkout, folder);
  const ignored = !exists(join(target, '.gitignore')) && writeIfChanged(join(target, '.gitignore'), '*');
  const source = [checkout, ...all].map((top) => join(top, folder)).find((path) => exists(join(path, 'h')));
  const isCopied = source !== undefined && source !== target;
  if (isCopied) copyGenerated(source, target);
  const written = [...GIT_HOOKS, WATCHDOG].map((hook) =>
    writeHook(join(target, hook), generatedBlock(hook, dispatcher)),
  );
  return ignored || isCopied || written.includes(true);
}

export function leaveHusky(checkout: string, folder: string): void {
  const target = join(checkout, folder);
  if (realPath(target) !== target) return;
  const wasJoined = [...GIT_HOOKS, WATCHDOG].map((hook) => removeBlock(join(target, hook))).includes(true);
  // If husky itself never ran in this checkout, the whole folder is rootbound's work.
  if (!hasBlock(join(target, 'h')) && !(wasJoined && namesIn(target).length === 1)) return;
  rmSync(target, { recursive: true });
  if (namesIn(dirname(target)).length === 0) rmdirSync(dirname(target));
}

/** The tracked scripts, one folder above the generated ones. */
export const sharedFiles = (checkout: string, folder: string): [hook: string, file: string][] =>
  GIT_HOOKS.map((hook) => [hook, join(checkout, dirname(folder), hook)]);

export function shareWithTeam(checkout: string, folder: string): boolean {
  return sharedFiles(checkout, folder)
    .map(([hook, file]) => {
      const call = callDispatcher(hook, DISPATCHER_BY_GIT, `[ "\${ROOTBOUND_HOOK-}" != ${hook} ]`);
      return writeIfChanged(
        file,
        withBlock(readScript(file) ?? '', `# Does nothing without rootbound.\n${call}`),
      );
    })
    .includes(true);
}
