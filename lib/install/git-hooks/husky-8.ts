// husky 8's tracked hooks source the ignored `_/husky.sh`. A new worktree lacks it, so every commit there aborts.
import { rmdirSync, rmSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { exists, isFolder, namesIn, realPath } from '../../system/files.ts';
import { hasBlock, readScript, withBlock, writeIfChanged } from './block.ts';

const helperIn = (checkout: string, setting: string): string => join(checkout, setting, '_', 'husky.sh');
const ignoreFileIn = (checkout: string, setting: string): string =>
  join(checkout, setting, '_', '.gitignore');

/** Another checkout's helper, if this one needs it. `setting` is the user's `core.hooksPath`. */
export function missingHuskyHelper(checkout: string, setting: string, all: string[]): string | undefined {
  const target = helperIn(checkout, setting);
  if (isAbsolute(setting) || !isFolder(join(checkout, setting))) return undefined;
  // The branch in this checkout may make the folder a symlink to anywhere.
  if (exists(target) || realPath(target) !== target) return undefined;
  return all.map((each) => helperIn(each, setting)).find(exists);
}

export function copyHuskyHelper(checkout: string, setting: string, all: string[]): boolean {
  const source = missingHuskyHelper(checkout, setting, all);
  if (source === undefined) return false;
  // husky overwrites this file, so the block says that husky never ran here.
  if (!exists(ignoreFileIn(checkout, setting)))
    writeIfChanged(ignoreFileIn(checkout, setting), withBlock('', '*'));
  return writeIfChanged(helperIn(checkout, setting), readScript(source) ?? '');
}

export function removeHuskyHelper(checkout: string, setting: string): void {
  if (!hasBlock(ignoreFileIn(checkout, setting))) return;
  rmSync(helperIn(checkout, setting), { force: true });
  rmSync(ignoreFileIn(checkout, setting));
  if (namesIn(join(checkout, setting, '_')).length === 0) rmdirSync(join(checkout, setting, '_'));
}
