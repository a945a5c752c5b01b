import { readdirSync } from 'node:fs';
import { type Shift, shifted } from '../../../paths/shift.ts';
import { errorCode } from '../../../system/refusal.ts';
import { childrenOf, pathIn, walkTree } from '../../../system/tree.ts';

/** The shifted folders, read by their old paths whether or not they have been transferred yet. */
export interface Tree {
  shifts: Shift[];
  pending: boolean;
  /** Where what had this old path is at this moment. */
  present(old: string): string;
  /** The old path of something that is at its new one. */
  former(path: string): string;
  /** The old paths of every folder that holds a `.git`, or is a bare repository. */
  gitFolders: string[];
  /** These two are by their present paths. */
  symlinks: Survey['symlinks'];
  environments: string[];
}

interface Survey {
  /** The folders that hold a `.git`, or are bare repositories. */
  gitFolders: string[];
  /** A path that is not UTF-8 is given as bytes. */
  symlinks: (string | Buffer)[];
  /** Python's and conda's. */
  environments: string[];
}

/** Large, and rebuilt by their tools. No repository of the user's is in them. */
const REBUILT = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

/** Reads a tree once, for all that a carry has to know of it. */
export function survey(top: string, { skipsRebuilt = false } = {}): Survey {
  const found: Survey = { gitFolders: [], symlinks: [], environments: [] };
  function visit(folder: string, isRebuilt: boolean): void {
    const entries = readdirSync(folder, { withFileTypes: true });
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const isGitDir = has('HEAD') && has('objects') && has('refs');
    if (!isRebuilt && (isGitDir || has('.git'))) found.gitFolders.push(folder);
    if (has('pyvenv.cfg') || has('conda-meta')) found.environments.push(folder);
    for (const entry of entries) {
      const [{ name }, path] = [entry, `${folder}/${entry.name}`];
      if (name.includes('\uFFFD')) continue;
      if (entry.isSymbolicLink()) found.symlinks.push(path);
      const isSkipped = (isGitDir && /^(objects|refs)$/.test(name)) || (skipsRebuilt && REBUILT.has(name));
      if (entry.isDirectory() && !isSkipped) ifReadable(() => visit(path, isRebuilt || REBUILT.has(name)));
    }
    if (entries.some(({ name }) => name.includes('\uFFFD'))) found.symlinks.push(...symlinksInBytes(folder));
  }
  ifReadable(() => visit(top, false));
  return found;
}

const symlinksInBytes = (folder: string): Buffer[] =>
  childrenOf(folder, '')
    .filter((child) => pathIn('', child).toString().includes('\uFFFD'))
    .flatMap((child) => [...walkTree(folder, child)])
    .flatMap(([subpath, stats]) => (stats.isSymbolicLink() ? [pathIn(folder, subpath)] : []));

function ifReadable(read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!['EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error) ?? '')) throw error;
  }
}

export function readTree(all: Shift[], pending: boolean): Tree {
  const shifts = all.filter(({ removed }) => !removed);
  const reversed = shifts.map((shift) => ({ ...shift, from: shift.to, to: shift.from }));
  const present = (old: string): string => (pending ? old : shifted(shifts, old));
  const surveys = shifts.map(({ from }) => ({ from, top: present(from), ...survey(present(from)) }));
  const gitFolders = surveys.flatMap(({ from, top, ...found }) =>
    found.gitFolders.map((folder) => from + folder.slice(top.length)),
  );
  return {
    shifts,
    pending,
    present,
    former: (path) => (pending ? path : shifted(reversed, path)),
    gitFolders: [...new Set(gitFolders)],
    symlinks: [...new Set(surveys.flatMap(({ symlinks }) => symlinks))],
    environments: surveys.flatMap(({ environments }) => environments),
  };
}
