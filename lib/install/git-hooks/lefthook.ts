// `lefthook-local.yml` is untracked, so a new worktree lacks the lines that the user added to it. The worktree gets
// a local file with only those lines, in the one place where lefthook reads it and a `.gitignore` of ours can hide it.
import { rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { exists, namesIn, realPath } from '../../system/files.ts';
import { holdsOnlyBlock, removeBlock, withBlock, writeIfChanged } from './block.ts';
import { hooksWithoutLine, lefthookFiles, lefthookLines, type ManualLayout } from './manual.ts';

const FOLDER = '.config';
const LOCAL_FILE = 'lefthook-local.yml';

/** Gives a checkout the lines if another has them, and if that takes no file of the user's. */
export function coverWithLefthook(layout: ManualLayout, checkout: string, all: string[]): boolean {
  const isCovered = (each: string): boolean => hooksWithoutLine(layout, each).length === 0;
  if (layout.owner !== 'lefthook' || isCovered(checkout) || !all.some(isCovered)) return false;
  const folder = join(checkout, FOLDER);
  const ignoreFile = join(folder, '.gitignore');
  const isTaken =
    lefthookFiles(checkout, '-local').some(exists) || (exists(ignoreFile) && !holdsOnlyBlock(ignoreFile));
  if (isTaken || realPath(folder) !== folder) return false;
  writeIfChanged(ignoreFile, withBlock('', `/.gitignore\n/${LOCAL_FILE}`));
  return writeIfChanged(join(folder, LOCAL_FILE), withBlock('', lefthookLines().join('\n')));
}

export function leaveLefthook(checkout: string): void {
  const folder = join(checkout, FOLDER);
  const removed = [LOCAL_FILE, '.gitignore'].map((name) => removeBlock(join(folder, name)));
  if (removed.includes(true) && namesIn(folder).length === 0) rmdirSync(folder);
}
