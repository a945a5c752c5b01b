// What a session has done since its last save point. The sh gate reads and writes these files too.
import { appendFileSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Root, statePath } from '../store/root.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { unlessMissing } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';

export const savesFolder = (root: Root): string => statePath(root, 'saves');

/** Calls that reach a server from no known session count as one session's. */
export const sessionName = (id: string | undefined): string => id ?? `server-${process.pid}`;

/** `changed` lists the files that it has written, and `ran` the checkouts in which it has run a program that may write any. */
const markFile = (root: Root, kind: 'changed' | 'ran', session: string): string =>
  join(savesFolder(root), `${kind}-${isPlainName(session) ? session : ''}`);

const linesOf = (file: string): string[] =>
  unlessMissing(() => readFileSync(file, 'utf8'))?.match(/.+/g) ?? [];

function append(file: string, lines: string[]): void {
  makePrivateFolder(dirname(file));
  appendFileSync(file, lines.map((line) => `${line}\n`).join(''), { mode: 0o600 });
}

export const changedBy = (root: Root, session: string): string[] =>
  linesOf(markFile(root, 'changed', session)).map((line) => line.trimStart());

export function noteChanged(root: Root, session: string, paths: string[]): void {
  // The gate needs the folder for its own marks.
  makePrivateFolder(savesFolder(root));
  // The start of a name that has a line break is enough to find its checkout.
  const lines = paths.map((path) => path.replace(/\n.*/s, ''));
  if (lines.length > 0) append(markFile(root, 'changed', session), lines);
}

export const noteRan = (root: Root, session: string, tops: string[]): void =>
  append(markFile(root, 'ran', session), tops);

/** A path in each checkout that the session may have changed. */
export const touchedBy = (root: Root, session: string): string[] => [
  ...changedBy(root, session),
  ...linesOf(markFile(root, 'ran', session)).map((top) => join(top, '.git')),
];

/** Who has written what, as far as the marks tell. */
export interface Makers {
  session: string;
  /** Sessions by the absolute paths that they wrote. Null stands for more than one. */
  wrote: Map<string, string | null>;
  /** Since when `session` has been running programs that may write anything. */
  ranSinceMs: number | undefined;
}

export function readMakers(root: Root, session: string): Makers {
  const wrote = new Map<string, string | null>();
  for (const name of namesIn(savesFolder(root))) {
    const writer = /^changed-([^+]*)/.exec(name)?.[1];
    if (writer === undefined) continue;
    for (const path of linesOf(join(savesFolder(root), name)).map((line) => line.trimStart()))
      wrote.set(path, wrote.has(path) && wrote.get(path) !== writer ? null : writer);
  }
  const ran = statSync(markFile(root, 'ran', session), { throwIfNoEntry: false });
  return { session, wrote, ranSinceMs: ran && (ran.birthtimeMs || ran.mtimeMs) };
}

export function makerOf(
  { session, wrote, ranSinceMs = Infinity }: Makers,
  path: string,
  changedMs: number,
): string | null {
  for (let written = path; written !== '/'; written = dirname(written)) {
    const writer = wrote.get(written);
    if (writer !== undefined) return writer;
  }
  return changedMs >= ranSinceMs ? session : null;
}

const birthOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0;

/**
 * Runs the saves of the files that a session has changed, and only then starts its marks afresh: until then a call
 * beside this one, or after a kill, must not pass the gate. What is marked meanwhile stays. In the middle of a turn a
 * marked edit may not have been made yet, so such a file stays for one more save.
 */
export async function savingMarked<T extends { hasFailed?: boolean }>(
  root: Root,
  session: string,
  isMidTurn: boolean,
  save: () => Promise<T[]>,
): Promise<T[]> {
  const file = markFile(root, 'changed', session);
  const [since, lines] = [birthOf(file), linesOf(file)];
  const isPending = (line: string): boolean =>
    line.startsWith('/') && (unlessMissing(() => statSync(line).ctimeMs) ?? -1) < since;
  const pending = isMidTurn ? [...new Set(lines)].filter(isPending) : [];
  const attempts = await save();
  if (isMidTurn && attempts.some(({ hasFailed }) => hasFailed)) return attempts;
  const taken = `${file}+${process.pid}-${Math.random().toString(36).slice(2)}`;
  unlessMissing(() => renameSync(file, taken));
  // Another save may have begun the file anew.
  const later = linesOf(taken).slice(birthOf(taken) === since ? lines.length : 0);
  const staying = [...pending.map((path) => ` ${path}`), ...later];
  if (staying.length > 0) append(file, staying);
  for (const done of [taken, markFile(root, 'ran', session)]) rmSync(done, { force: true });
  return attempts;
}

const MARK_LIFE_MS = 7 * 24 * 3_600_000;

/** Drops the marks of sessions that were killed in the middle of a turn. */
export function pruneMarks(root: Root): void {
  for (const name of namesIn(savesFolder(root)).filter((one) =>
    /^(changed|ran|background|failed)-/.test(one),
  )) {
    const file = join(savesFolder(root), name);
    const modifiedMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - modifiedMs > MARK_LIFE_MS) rmSync(file, { force: true });
  }
}
