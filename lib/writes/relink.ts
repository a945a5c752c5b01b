import { lchownSync, lutimesSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import * as v from 'valibot';
import { temporaryBeside } from '../system/durable.ts';
import { entryAt } from '../system/tree.ts';
import { absolutePath, defineWrite } from './write.ts';

/** The same on every run, so that no folder of a thousand links is searched for what a killed one has left. */
export const stagedLink = (link: string): string => temporaryBeside(link, 0);

/** Returns whether the link has the `wanted` target afterwards. It keeps its time, which shows it to be no new work. */
function swap(link: string, old: string, wanted: string): boolean {
  const stats = entryAt(link);
  if (!stats?.isSymbolicLink()) return false;
  const temporary = stagedLink(link);
  rmSync(temporary, { force: true });
  if (readlinkSync(link) !== old) return readlinkSync(link) === wanted;
  try {
    symlinkSync(wanted, temporary);
    if (process.getuid?.() === 0) lchownSync(temporary, stats.uid, stats.gid);
    lutimesSync(temporary, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    renameSync(temporary, link);
  } finally {
    rmSync(temporary, { force: true });
  }
  return true;
}

/** Gives a symlink another target. If someone has changed it since, their change stands. */
export const relink = defineWrite(
  'relink',
  v.object({ link: absolutePath, before: v.string(), after: v.string() }),
  {
    summary: ({ link, after }) => `repoint the symlink ${link} to ${after}`,
    paths: ({ link }) => [link],
    apply({ link, before, after }, { note }) {
      if (!swap(link, before, after))
        note(`Left alone: ${link}, which has changed or gone since the plan was made.`);
    },
    undo: ({ link, before, after }) => void swap(link, after, before),
  },
);
