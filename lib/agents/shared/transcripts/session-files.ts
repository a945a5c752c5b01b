// Gets a session's files to their new paths, from a store or from a bundle.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Line, readFirstLine, withOpenFile } from '../../../formats/json-lines.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { exists, isFinderFile, isFolder, isSameEntry, namesIn, realPath } from '../../../system/files.ts';
import { pathIn, sameContent, walkTree } from '../../../system/tree.ts';
import { addFiles } from '../../../writes/add-files.ts';
import type { Draft } from '../../../writes/draft.ts';
import { rehead } from '../../../writes/rehead.ts';
import type { Placed, Placement, PlaceOrder, UnpackedFile } from '../../contract/relocation.ts';

/** The name under which a session's main file is packed. */
export const TRANSCRIPT = 'transcript.jsonl';

export const asJsonLines = (lines: Iterable<Line>): string =>
  [...lines].map((line) => `${JSON.stringify(line)}\n`).join('');

/** The regular files under a folder, named `prefix/...`. A symlink in it could lead to anything, and is left out. */
export function listFolder(folder: string, prefix: string): { name: string; path: string; isLog: boolean }[] {
  const top = realPath(folder);
  return [...walkTree(top)].flatMap(([subpath, stats]) => {
    const below = pathIn('', subpath).toString();
    return stats.isFile() && below
      ? [{ name: prefix + below, path: top + below, isLog: below.endsWith('.jsonl') }]
      : [];
  });
}

/** The files that `listFolder` listed, each with its path under another folder. */
export const filesUnder = <File extends { name: string }>(
  files: File[],
  prefix: string,
  folder: string,
): (File & { to: string })[] =>
  files.flatMap((file) =>
    file.name.startsWith(`${prefix}/`) ? [{ ...file, to: join(folder, file.name.slice(prefix.length)) }] : [],
  );

/** Plans to put files of a bundle at their paths, with their times. Whatever is there already stays. */
export function addUnpacked(draft: Draft, files: (UnpackedFile & { to: string })[]): void {
  const free = files.filter(({ to }) => !draft.isTaken(to));
  if (free.length === 0) return;
  for (const { to } of free) draft.ensureFolder(dirname(to));
  const added = free.map(({ path: from, to, kept, modifiedMs }) => ({
    from,
    to,
    kept,
    size: statSync(from).size,
    modifiedMs,
  }));
  draft.add(addFiles({ files: added }));
}

/** Moves or copies a file or a folder. Whatever is at the destination stays. */
export function transferInto(draft: Draft, from: string, to: string, keepOriginal: boolean): void {
  if (from === to || !exists(from) || isFinderFile(from)) return;
  if (!draft.isTaken(to) || (!keepOriginal && isSameEntry(from, to))) draft.transfer(from, to, keepOriginal);
  else if (isFolder(from))
    for (const name of namesIn(from)) transferInto(draft, join(from, name), join(to, name), keepOriginal);
  else if (!keepOriginal && !sameContent(from, to))
    draft.note(`Left in place: ${from}. ${to} exists already.`);
}

/** The transcript in the store whose neighbours are the session's, if there is one. */
export const storedTranscript = (placement: Placement): string | undefined =>
  placement.kind === 'import' ? placement.onto?.transcript : placement.session.transcript;

/** One of a session's folders: its name in a bundle, its path in the store if it is there, and its new path. */
interface SessionFolder {
  name: string;
  from: string | undefined;
  to: string;
}

/** Brings a folder along. A client deletes a file by its own time, so with `keepsTimes` unset it gets the session's. */
export function bringFolder(
  draft: Draft,
  placement: Placement,
  { name, from, to }: SessionFolder,
  keepsTimes = false,
): void {
  if (from !== undefined) transferInto(draft, from, to, placement.kind === 'copy');
  if (placement.kind !== 'import') return;
  const { files, modifiedMs } = placement.session;
  addUnpacked(
    draft,
    filesUnder(files, name, to).map((file) => (keepsTimes ? file : { ...file, modifiedMs })),
  );
}

/** Brings a transcript, with the first line that `newHeader` gives it. Returns by how many bytes that is longer. */
export function bringTranscript(
  draft: Draft,
  placed: Placed,
  newHeader?: (header: string) => string,
): number {
  const [{ transcript: from, modifiedMs }, to] = [placed.session, placed.transcript];
  const before = newHeader ? (withOpenFile(from, readFirstLine) ?? '') : '';
  const after = newHeader?.(before) ?? before;
  if (placed.kind === 'copy' && after !== before) {
    draft.ensureFolder(dirname(to));
    draft.add(rehead({ from, to, before, after }));
  } else {
    const isImport = placed.kind === 'import';
    if (isImport)
      addUnpacked(draft, [{ name: TRANSCRIPT, path: from, to, kept: placed.keptFile(), modifiedMs }]);
    else draft.transfer(from, to, placed.kind === 'copy');
    const size = isImport ? statSync(from).size : undefined;
    if (after !== before) draft.add(rehead({ from: to, to, before, after, size }));
  }
  return Buffer.byteLength(after) - Buffer.byteLength(before);
}

/** Whether a session goes to another checkout without the files that it has worked on. */
export const leavesItsFiles = ({ kind, shifts, session }: Placement): boolean =>
  kind === 'resume' || shiftOf(shifts, session.cwd)?.removed === true;

/** For what says where a session may work, such as its sandbox: its own folder becomes its new one in any case. */
export const workspaceShifts = ({ session, cwd, shifts }: Placement): Shift[] => [
  { from: session.cwd, to: cwd, mode: 'move', trusted: false },
  ...shifts,
];

/** Makes something once for each plan. */
export function oncePerPlan<T>(make: (order: PlaceOrder) => T): (order: PlaceOrder) => T {
  const made = new WeakMap<Draft, T>();
  return (order) => {
    if (!made.has(order.draft)) made.set(order.draft, make(order));
    return made.get(order.draft) as T;
  };
}

/** Where a file of a store will be. A store can lie in the folder that the plan is about to move. */
export function afterTransfer(draft: Draft, shifts: Shift[], file: string): string {
  const moved = shifted(shifts, file);
  return moved !== file && draft.sourceOf(moved) === file ? moved : file;
}
