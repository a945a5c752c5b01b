// What agents that keep files have in common when they pack and import them.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { isRecord, parseLine } from '../../../formats/json.ts';
import { writeDurable } from '../../../system/durable.ts';
import { realPath } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { Refusal } from '../../../system/refusal.ts';
import { pathIn, walkTree } from '../../../system/tree.ts';
import { addFiles } from '../../../writes/add-files.ts';
import { addLines } from '../../../writes/add-lines.ts';
import type { ArrivingSession, ImportOrder, PackedFile, UnpackedFile } from '../../contract/travel.ts';

/** The name under which a session's main file is packed. */
export const TRANSCRIPT = 'transcript.jsonl';

export const HISTORY = 'history.jsonl';

/** The regular files under a folder, named `prefix/...`. A symlink in it could lead to anything, and is left out. */
export function packFolder(folder: string, prefix: string): PackedFile[] {
  const top = realPath(folder);
  return [...walkTree(top)].flatMap(([subpath, stats]) => {
    const below = pathIn('', subpath).toString();
    return stats.isFile() && below
      ? [{ name: prefix + below, path: top + below, isLog: below.endsWith('.jsonl') }]
      : [];
  });
}

/** The files that `packFolder` packed, each with its path under another folder. */
export const filesUnder = (
  files: UnpackedFile[],
  prefix: string,
  folder: string,
): (UnpackedFile & { to: string })[] =>
  files.flatMap((file) =>
    file.name.startsWith(`${prefix}/`) ? [{ ...file, to: join(folder, file.name.slice(prefix.length)) }] : [],
  );

export function transcriptOf({ id, files }: ArrivingSession): UnpackedFile {
  const file = files.find(({ name }) => name === TRANSCRIPT);
  if (!file) throw new Refusal(`The bundle has no transcript for the session ${id}.`);
  return file;
}

/** Plans to put files at their paths, with their times. Whatever is there already stays. */
export function placeFiles(order: ImportOrder, files: (UnpackedFile & { to: string })[]): void {
  const free = files.filter(({ to }) => !order.draft.isTaken(to));
  if (free.length === 0) return;
  for (const { to } of free) order.draft.ensureFolder(dirname(to));
  const added = free.map(({ path, to, modifiedMs }) => ({
    from: path,
    to,
    kept: order.keptFile(),
    size: statSync(path).size,
    modifiedMs,
  }));
  order.draft.add(addFiles({ files: added }));
}

export const asJsonLines = (lines: Iterable<Line>): string =>
  [...lines].map((line) => `${JSON.stringify(line)}\n`).join('');

export const readHistory = (file: string): Line[] =>
  (readBytes(file, LIMITS.dataFile)?.toString().split('\n') ?? []).map(parseLine).filter(isRecord);

export const packHistory = (lines: Line[]): PackedFile[] =>
  lines.length > 0 ? [{ name: HISTORY, content: Buffer.from(asJsonLines(lines)) }] : [];

/** Plans to add the prompts that a history lacks. `keyOf` says which are the same on every machine. */
export function importHistory(
  order: ImportOrder,
  file: string,
  arriving: Line[],
  keyOf: (line: Line) => unknown,
): void {
  const known = new Set(readHistory(file).map((line) => JSON.stringify(keyOf(line))));
  const missing = arriving.filter((line) => !known.has(JSON.stringify(keyOf(line))));
  if (missing.length === 0) return;
  const lines = order.keptFile();
  writeDurable(lines, asJsonLines(missing));
  order.draft.ensureFolder(dirname(file));
  order.draft.add(addLines({ file, lines, count: missing.length, isNew: !order.draft.isTaken(file) }));
}
