import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { exists, namesIn, realPath } from '../system/files.ts';
import { LIMITS } from '../system/limits.ts';

/** A linked worktree as its repository lists it. The folder itself may be gone. */
export interface ListedWorktree {
  name: string;
  gitDir: string;
  path: string;
  locked: boolean;
}

/** The text of one of git's small files, less its line end. Undefined for whatever git could not use either. */
export function readGitFile(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LIMITS.pointerFile) return undefined;
    const text = readFileSync(file, 'utf8');
    let end = text.length;
    while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
    return end === 0 || text.includes('\0') ? undefined : text.slice(0, end);
  } catch {
    return undefined;
  }
}

/** The path in `<folder>/.git` as it is written, if that is a pointer file. */
export function readGitPointer(folder: string): string | undefined {
  const text = readGitFile(join(folder, '.git'));
  return text?.startsWith('gitdir: ') ? text.slice('gitdir: '.length) : undefined;
}

/** The worktree that a folder under `<common>/worktrees` points back to. */
export function readBackPointer(gitDir: string): string | undefined {
  const target = readGitFile(join(gitDir, 'gitdir'));
  return target === undefined ? undefined : realPath(dirname(resolve(gitDir, target)));
}

export function commonDirOf(gitDir: string): string {
  const target = readGitFile(join(gitDir, 'commondir'));
  return target === undefined ? gitDir : realPath(resolve(gitDir, target));
}

export function listWorktrees(commonDir: string): ListedWorktree[] {
  return namesIn(join(commonDir, 'worktrees')).flatMap((name) => {
    const gitDir = join(commonDir, 'worktrees', name);
    const path = readBackPointer(gitDir);
    return path === undefined ? [] : [{ name, gitDir, path, locked: exists(join(gitDir, 'locked')) }];
  });
}

/** A `core` setting as git itself writes it. Starting git would cost a hook more than all its other work. */
export function readCoreSetting(gitDir: string, key: 'bare' | 'worktree' | 'hooksPath'): string | undefined {
  const pattern = new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*(.*)$`, 'im');
  for (const name of ['config.worktree', 'config']) {
    const value = pattern.exec(readGitFile(join(gitDir, name)) ?? '')?.[1];
    if (value !== undefined) return value.trim().replace(/\\(.)|"/g, '$1');
  }
  return undefined;
}
