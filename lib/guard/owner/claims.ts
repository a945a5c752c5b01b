// Which uncommitted files a session's recorded edits show to be its own.
import { statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { gitBytes, gitText, readingAt } from '../../checkout/git.ts';
import { fileEventsOf } from '../../sessions/authorship/file-events.ts';
import { editsIn, type Hunk } from '../../sessions/authorship/hunks.ts';
import { keyOf, splitLines, weightOf } from '../../sessions/authorship/lines.ts';
import type { Root } from '../../store/root.ts';
import { realEntry } from '../../system/files.ts';
import { readBytes } from '../../system/read.ts';
import { unlessMissing } from '../../system/refusal.ts';
import type { Worker } from './at-work.ts';

/** Of a larger file only the times are compared. */
const MAX_COMPARED_BYTES = 2 ** 21;

function textNow(path: string): string | undefined {
  const stats = unlessMissing(() => statSync(path));
  if (stats && (!stats.isFile() || stats.size > MAX_COMPARED_BYTES)) return undefined;
  return readBytes(path, Infinity)?.toString() ?? '';
}

/** A file that the last commit lacks is empty. */
function committedTexts(root: Root, checkout: Checkout, paths: string[]): Map<string, string> {
  const asked = paths.filter((path) => !path.includes('\n'));
  const input = asked.map((path) => `HEAD:${relative(checkout.path, path)}\n`).join('');
  let rest = gitBytes(readingAt(root, checkout.path), ['cat-file', '--batch'], { input });
  return new Map(
    asked.map((path) => {
      const start = rest.indexOf('\n') + 1;
      const size = Number(/^\w+ \w+ (\d+)\n$/.exec(rest.toString('utf8', 0, start))?.[1] ?? -1);
      const text = rest.toString('utf8', start, start + size);
      rest = rest.subarray(start + size + 1);
      return [path, text];
    }),
  );
}

/** When each file was last committed, in seconds, if that was after `sinceMs`. */
function commitTimes(root: Root, checkout: Checkout, sinceMs: number): Map<string, number> {
  const since = `--max-age=${Math.floor(sinceMs / 1000)}`;
  const args = [
    'log',
    since,
    '--reverse',
    '--no-show-signature',
    '--no-renames',
    '--name-only',
    '-z',
    '--format=/%ct',
  ];
  const times = new Map<string, number>();
  let seconds = 0;
  for (const field of gitText(readingAt(root, checkout.path), args, { accept: [128] }).split(/\0\n?/)) {
    if (field.startsWith('/')) seconds = Number(field.slice(1));
    else times.set(join(checkout.path, field), seconds);
  }
  return times;
}

/** The lines by which to know an edit again. `}` counts only if it brought nothing else. */
function telling(lines: string[]): string[] {
  const weighty = lines.filter((line) => weightOf(line) > 0);
  return (weighty.length > 0 ? weighty : lines).map(keyOf).filter((key) => key !== '');
}

/** One version of a file. A long one is asked about each of its lines, so they are counted once. */
function versionOf(text: string): { whole: string; count(key: string, isFragment: boolean): number } {
  const keys = splitLines(text).map(keyOf);
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return {
    whole: keys.join('\n'),
    count: (key, isFragment) =>
      isFragment ? keys.filter((each) => each.includes(key)).length : (counts.get(key) ?? 0),
  };
}

type Version = ReturnType<typeof versionOf>;

/** Whether the file differs from its commit by something that this hunk did, apart from what a formatter changes. */
function isPending(hunk: Hunk, now: Version, committed: Version, wasCommittedSince: boolean): boolean {
  const isFragment = hunk.fragment !== undefined;
  // A line that is on both sides can be a later one of the same text, if the edit's own has been committed.
  const isOnlyIn = (side: Version, other: Version) => (key: string) => {
    const elsewhere = other.count(key, isFragment);
    return (!wasCommittedSince || elsewhere === 0) && side.count(key, isFragment) > elsewhere;
  };
  const isWholeFile = !isFragment && hunk.lines.map(keyOf).join('\n') === now.whole;
  return (
    (isWholeFile && hunk.added.every(Boolean)) ||
    telling(hunk.lines.filter((_, index) => hunk.added[index])).some(isOnlyIn(now, committed)) ||
    telling(hunk.removed).some(isOnlyIn(committed, now))
  );
}

/** Those of these uncommitted files of a checkout that hold an edit of the session, or of one of its subagents. */
export async function claimedFiles(
  root: Root,
  { id, transcripts }: Pick<Worker, 'id' | 'transcripts'>,
  checkout: Checkout,
  paths: string[],
): Promise<string[]> {
  const session = transcripts.find((each) => each.id === id && !each.auxiliary);
  if (!session || paths.length === 0) return [];
  const [wanted, names] = [new Set(paths), [...new Set(paths.map((path) => basename(path)))]];
  const events = (await fileEventsOf(root, session, { names, among: transcripts }))
    .map((event) => ({ ...event, path: realEntry(event.path) }))
    .filter(({ path }) => wanted.has(path));
  const changes = events.filter(({ kind }) => kind !== 'read');
  if (changes.length === 0) return [];
  const texts = new Map([...new Set(changes.map(({ path }) => path))].map((path) => [path, textNow(path)]));
  const committed = committedTexts(
    root,
    checkout,
    [...texts.keys()].filter((path) => texts.get(path) !== undefined),
  );
  const times = commitTimes(
    root,
    checkout,
    changes.reduce((first, { timeMs }) => Math.min(first, timeMs || first), Date.now()),
  );
  const edits = editsIn(events);
  return [...texts].flatMap(([path, text]) => {
    const wasCommittedSince = (timeMs: number): boolean => (times.get(path) ?? 0) * 1000 > timeMs;
    const own = edits.filter((edit) => edit.path === path);
    const hasLines = text !== undefined && own.some(({ hunks }) => hunks.length > 0);
    const isTouched = changes.some(
      (change) =>
        change.path === path && (change.kind === 'touch' || !hasLines) && !wasCommittedSince(change.timeMs),
    );
    const [now, before] = [versionOf(text ?? ''), versionOf(committed.get(path) ?? '')];
    const isEdited = (): boolean =>
      own.some(({ hunks, timeMs }) =>
        hunks.some((hunk) => isPending(hunk, now, before, wasCommittedSince(timeMs))),
      );
    return isTouched || (hasLines && isEdited()) ? [path] : [];
  });
}
