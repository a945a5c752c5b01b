// Which files go into a save point, and what is left out of it.
import { readdirSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { checkoutAt } from '../../checkout/checkout.ts';
import { exists, isFinderFile } from '../../system/files.ts';
import { describeSize } from '../../system/limits.ts';
import { errorCode } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { leastCrowdedFirst } from '../crowding.ts';
import { hasContent, SAVE_LIMITS, statsOf } from '../files.ts';
import { onDisk, pathFrom, shownPath } from '../names.ts';
import type { FileKind, Scan, Uncommitted } from '../scan.ts';
import type { Threat } from '../store.ts';
import { type Danger, threatsOf, upwards } from './dangers.ts';

/** A folder's path ends in a slash. The empty path stands for files that were too many to name. */
export interface Omission {
  path: string;
  reason: string;
}

export interface Chosen extends Uncommitted {
  /** None for a tracked file that has been deleted. */
  stats: Stats | undefined;
  threat: Threat | null;
}

export interface Choice {
  top: string;
  scan: Scan;
  dangers: Danger[];
  isExcluded: (path: string) => boolean;
  /** Whether a session has just written it. */
  isFresh: (path: string) => boolean;
  maxBytes: number;
}

export const unreadable = (path: string, error: unknown): Omission => ({
  path,
  reason: `it cannot be read (${errorCode(error) ?? String(error)})`,
});

/** The files at and under some paths, unless they are too many or too large to be a small folder's. */
function smallFolder({ top, isExcluded }: Choice, paths: string[]): string[] | undefined {
  const [queue, files] = [[...paths], [] as string[]];
  let bytes = 0;
  for (const path of queue) {
    const stats = isExcluded(path) || basename(path) === '.git' ? undefined : statsOf(join(top, path));
    if (stats?.isDirectory()) {
      for (const name of readdirSync(onDisk(join(top, path)), 'latin1'))
        queue.push(join(path, pathFrom(name)));
    } else if (stats && hasContent(stats)) {
      files.push(path);
      // One that is past the limit for a file is named by itself.
      if (stats.size <= SAVE_LIMITS.file) bytes += stats.size;
    }
    if (files.length > SAVE_LIMITS.folder.files || bytes > SAVE_LIMITS.folder.bytes) return undefined;
  }
  return files;
}

/** What the call may destroy in the folders into which git does not look, by those folders. */
function doomedParts({ top, scan, dangers }: Choice): Map<string, string[]> {
  const [threatTo, folders] = [threatsOf(dangers), new Set(scan.folders)];
  const parts = new Map<string, string[]>();
  for (const { path, threat, reaches } of dangers) {
    const folder = [...upwards(path)].find((above) => folders.has(above));
    if (folder === undefined || !reaches.includes('ignored')) continue;
    if (threat === 'discard' || hasContent(statsOf(join(top, path))))
      parts.set(folder, [...(parts.get(folder) ?? []), path]);
  }
  for (const folder of folders) {
    const kind = exists(join(top, folder, '.git')) ? 'nested' : 'ignored';
    if (folder !== '' && threatTo(folder, kind) === 'discard') parts.set(folder, [folder]);
  }
  return parts;
}

function enclosedFiles(choice: Choice, omissions: Omission[]): Uncommitted[] {
  const { top, isExcluded } = choice;
  const { files, bytes } = SAVE_LIMITS.folder;
  const reason = `it is ignored or another repository, with more than ${files} files or ${describeSize(bytes)}`;
  return [...doomedParts(choice)].flatMap(([folder, parts]) => {
    // A worktree has save points of its own.
    if (isExcluded(folder) || (folder !== '' && checkoutAt(join(top, folder))?.kind === 'linked')) return [];
    try {
      const paths = smallFolder(choice, parts);
      if (!paths) omissions.push({ path: `${folder || '.'}/`, reason });
      return paths?.map((path) => ({ path, kind: 'enclosed' as const })) ?? [];
    } catch (error) {
      omissions.push(unreadable(`${folder || '.'}/`, error));
      return [];
    }
  });
}

/** An ignored file such as `.env` is no easier to make again than an untracked one. */
const RANKS: Record<FileKind, number> = { tracked: 0, untracked: 1, ignored: 1, enclosed: 2 };
const NOT_URGENT = 3;

/** Where not all fit, what is in danger or was just written goes first, and what lies among thousands last. */
function byImportance(choice: Choice, files: Uncommitted[]): (Omit<Chosen, 'stats'> & { rank: number })[] {
  const threatTo = threatsOf(choice.dangers);
  const ranked = files
    .filter(({ path }) => !isFinderFile(basename(path)) && !choice.isExcluded(path))
    .map((file) => {
      const { path, kind } = file;
      const threat = threatTo(path, kind === 'enclosed' ? undefined : kind);
      return { ...file, threat, rank: RANKS[kind] + (threat || choice.isFresh(path) ? 0 : NOT_URGENT) };
    });
  return ranked.length > SAVE_LIMITS.point.files ? leastCrowdedFirst(ranked, ({ rank }) => rank) : ranked;
}

export function chooseFiles(choice: Choice): { chosen: Chosen[]; omissions: Omission[] } {
  const { top, scan } = choice;
  const omissions: Omission[] = [];
  const known = new Set(scan.files.map(({ path }) => path));
  const enclosed = new Map(enclosedFiles(choice, omissions).map((file) => [file.path, file]));
  const wanted = byImportance(choice, [
    ...scan.files,
    ...[...enclosed.values()].filter(({ path }) => !known.has(path)),
  ]);
  // One save point must not push all the others out of the store.
  const maxBytes = Math.min(SAVE_LIMITS.point.bytes, choice.maxBytes / 2);
  const fileLimit = Math.min(SAVE_LIMITS.file, maxBytes);
  const sized = wanted.slice(0, SAVE_LIMITS.point.files).flatMap((file) => {
    try {
      const found = statsOf(join(top, file.path));
      const stats = hasContent(found) ? found : undefined;
      if (!stats || stats.size <= fileLimit)
        return stats || file.kind === 'tracked' ? { ...file, stats } : [];
      omissions.push({ path: file.path, reason: `it is larger than ${describeSize(fileLimit)}` });
    } catch (error) {
      omissions.push(unreadable(file.path, error));
    }
    return [];
  });
  sized.sort((one, other) => one.rank - other.rank || (one.stats?.size ?? 0) - (other.stats?.size ?? 0));
  const [chosen, excess] = [[] as Chosen[], [] as string[]];
  let room = maxBytes;
  for (const file of sized) {
    const size = file.stats?.size ?? 0;
    if (size > room) {
      excess.push(file.path);
    } else {
      room -= size;
      chosen.push(file);
    }
  }
  const first = excess[0] ?? wanted[SAVE_LIMITS.point.files]?.path;
  if (first !== undefined) {
    const count = excess.length + Math.max(0, wanted.length - SAVE_LIMITS.point.files) + scan.overflow;
    const limit = `${SAVE_LIMITS.point.files} files and ${describeSize(maxBytes)}`;
    omissions.push({
      path: '',
      reason: `${plural(count, 'file')}, such as ${shownPath(first)}: a save point holds at most ${limit}`,
    });
  }
  return { chosen, omissions };
}
