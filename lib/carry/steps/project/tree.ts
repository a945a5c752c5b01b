import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Shift, shifted } from '../../../paths/shift.ts';
import { exists } from '../../../system/files.ts';
import { errorCode } from '../../../system/refusal.ts';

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
}

/** Large, and rebuilt by their tools. */
const UNSEARCHED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

function gitFoldersUnder(folder: string): string[] {
  let entries;
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (['EACCES', 'ENOENT'].includes(errorCode(error) ?? '')) return [];
    throw error;
  }
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  const isBare = has('HEAD') && has('objects') && has('refs');
  const below = entries.filter(
    (entry) =>
      entry.isDirectory() && !UNSEARCHED.has(entry.name) && !(isBare && /^(objects|refs)$/.test(entry.name)),
  );
  return [
    ...(isBare || has('.git') ? [folder] : []),
    ...below.flatMap(({ name }) => gitFoldersUnder(join(folder, name))),
  ];
}

export function readTree(all: Shift[], pending: boolean): Tree {
  const shifts = all.filter(({ removed }) => !removed);
  const reversed = shifts.map((shift) => ({ ...shift, from: shift.to, to: shift.from }));
  const present = (old: string): string => (pending ? old : shifted(shifts, old));
  const gitFolders = shifts.flatMap(({ from }) => {
    const top = present(from);
    return exists(top) ? gitFoldersUnder(top).map((folder) => from + folder.slice(top.length)) : [];
  });
  return {
    shifts,
    pending,
    present,
    former: (path) => (pending ? path : shifted(reversed, path)),
    gitFolders: [...new Set(gitFolders)],
  };
}
