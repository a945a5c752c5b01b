// Which session made a stash entry. git does not record it, so a note is taken just before a session stashes.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { textField } from '../../agents/shared/transcripts/fields.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { parseLine } from '../../formats/json.ts';
import { type Caller, callerName } from '../../store/cwd-records.ts';
import { type Root, statePath } from '../../store/root.ts';
import { makePrivateFolder, writeAtomic } from '../../system/durable.ts';
import { namesIn } from '../../system/files.ts';
import { unlessMissing } from '../../system/refusal.ts';
import type { StashEntry } from './stash-entries.ts';

/** How long a command may take to get to its `git stash`. */
const MAX_DELAY_SECONDS = 600;
const NOTE_LIFE_MS = 90 * 24 * 3_600_000;

export interface StashMaker extends Caller {
  /** git's name for the worktree in which it stashed. The main checkout has none. */
  worktree: string | undefined;
  note: string;
}

const nameOf = ({ kind, gitDir }: Checkout): string | undefined =>
  kind === 'linked' ? basename(gitDir) : undefined;

/** Detached worktrees at one commit leave the same traces in git, and only a note tells them apart. */
export const originsOf = (
  { origins }: StashEntry,
  maker: Pick<StashMaker, 'worktree'> | undefined,
): Checkout[] => origins.filter((origin) => !maker || nameOf(origin) === maker.worktree);

const notesFolder = (root: Root): string => statePath(root, 'stashes');

/** The inode stays the same when the project is moved. */
const prefixOf = ({ commonDir }: Checkout): string => `${statSync(commonDir).ino}+`;

/** `place` tells the entries of one command apart. Two hooks that see one call write the same note. */
export function noteStash(
  root: Root,
  caller: Caller,
  checkout: Checkout,
  { before, place }: { before: StashEntry[]; place: number },
): void {
  const seconds = Math.floor(Date.now() / 1000);
  const worktree = nameOf(checkout);
  const older = before.map(({ commit }) => commit);
  const name = `${prefixOf(checkout)}${callerName(caller)}+${before[0]?.commit.slice(0, 12) ?? ''}+${place}`;
  makePrivateFolder(notesFolder(root));
  writeAtomic(
    join(notesFolder(root), name),
    JSON.stringify({ version: 1, ...caller, worktree, seconds, older }),
  );
}

/** Ties a note to its entry before that is dropped, or it would stand for the next one that anyone makes there. */
export const pinStash = ({ note, ...maker }: StashMaker, { commit }: StashEntry): void =>
  writeAtomic(note, JSON.stringify({ version: 1, ...maker, commit }));

/** A note stands for the first entry that was made in its checkout after it. */
export function stashMakers(
  root: Root,
  member: Checkout,
  entries: StashEntry[],
): Map<StashEntry, StashMaker> {
  const prefix = prefixOf(member);
  const notes = namesIn(notesFolder(root)).flatMap((name) => {
    const note = join(notesFolder(root), name);
    const fields = name.startsWith(prefix) && unlessMissing(() => parseLine(readFileSync(note, 'utf8')));
    if (!fields) return [];
    const { sessionId, agentId, commit, worktree, seconds = Infinity, older } = fields;
    return [
      {
        note,
        sessionId: String(sessionId),
        agentId: textField(agentId),
        commit,
        worktree: textField(worktree),
        seconds: Number(seconds),
        older: [older].flat(),
      },
    ];
  });
  const makers = new Map<StashEntry, StashMaker>();
  // The latest note goes first, since an earlier one may be of a command that never ran.
  for (const { commit, seconds, older, ...maker } of notes.sort((a, b) => b.seconds - a.seconds)) {
    const follows = (each: StashEntry): boolean =>
      !older.includes(each.commit) &&
      each.seconds <= seconds + MAX_DELAY_SECONDS &&
      (each.origins.length > 0 ? originsOf(each, maker).length > 0 : maker.worktree !== undefined);
    const entry = entries.findLast(
      (each) => !makers.has(each) && (commit ? each.commit === commit : follows(each)),
    );
    if (entry) makers.set(entry, maker);
  }
  return makers;
}

/** Returns their number. */
export function pruneStashNotes(root: Root, dryRun: boolean, olderThanMs = NOTE_LIFE_MS): number {
  const stale = namesIn(notesFolder(root))
    .map((name) => join(notesFolder(root), name))
    .filter(
      (note) => (statSync(note, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < Date.now() - olderThanMs,
    );
  if (!dryRun) for (const note of stale) rmSync(note, { force: true });
  return stale.length;
}
