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

/** `changed` lists the files that it has written, and `ran` is there if it has run a program that may write any. */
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
  const known = new Set(linesOf(markFile(root, 'changed', session)));
  const fresh = paths.filter((path) => !known.has(path));
  // The gate needs the folder for its own marks.
  makePrivateFolder(savesFolder(root));
  if (fresh.length > 0) append(markFile(root, 'changed', session), fresh);
}

export const noteRan = (root: Root, session: string): void => append(markFile(root, 'ran', session), []);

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

/**
 * Runs a save of the files that a session has changed, and starts its marks afresh. What is marked meanwhile stays.
 * In the middle of a turn a marked edit may not have been made yet, so such a file stays for one more save.
 */
export async function savingMarked<T>(
  root: Root,
  session: string,
  isMidTurn: boolean,
  save: (changed: string[]) => Promise<T>,
): Promise<T> {
  const file = markFile(root, 'changed', session);
  const taken = `${file}+${process.pid}-${Math.random().toString(36).slice(2)}`;
  unlessMissing(() => renameSync(file, taken));
  const lines = linesOf(taken);
  const since = statSync(taken, { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  const isPending = (line: string): boolean =>
    line.startsWith('/') && (unlessMissing(() => statSync(line).ctimeMs) ?? -1) < since;
  const pending = isMidTurn ? [...new Set(lines)].filter(isPending) : [];
  try {
    return await save([...new Set(lines.map((line) => line.trimStart()))]);
  } finally {
    for (const done of [taken, markFile(root, 'ran', session)]) rmSync(done, { force: true });
    if (pending.length > 0)
      append(
        file,
        pending.map((path) => ` ${path}`),
      );
  }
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
