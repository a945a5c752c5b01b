// What a repository's commits and stash have made of some saved files.
import { join } from 'node:path';
import { eachRecord, gitBytes, gitLines, type GitPlace, gitRecords } from '../checkout/git.ts';
import { pathFrom } from './names.ts';

interface CommittedChange {
  path: string;
  /** Blobs. There is no `before` for a new file. */
  before: string | null;
  after: string;
  /** When it was made in this checkout, or stashed, in seconds. Undefined if it came from elsewhere. */
  madeAt: number | undefined;
}

export interface Committed {
  /** The blobs of HEAD, by their paths. */
  head: Map<string, string>;
  changes: CommittedChange[];
}

/** Clocks differ, and a commit's time has no fractions. */
const SLACK_S = 60;
/** A walk through a long history is a last resort, and the hooks wait for it. */
const WALK_MS = 5000;
const MOST_WALKED_PATHS = 200;

/** When each commit of a reflog was entered, for the entries whose message `pattern` matches. */
async function reflogOf(place: GitPlace, ref: string, pattern: RegExp): Promise<Map<string, number>> {
  const args = ['log', '-g', '--no-show-signature', '--date=unix', '--format=%H %gd %gs', ref, '--'];
  const lines = await gitLines(place, args, { accept: [128] });
  const entries = lines.map((line) => /^(\w+) \S*@\{(\d+)\} (.*)/.exec(line) ?? []);
  return new Map(
    entries.flatMap(([, commit = '', time, message = '']) =>
      pattern.test(message) ? [[commit, Number(time)]] : [],
    ),
  );
}

async function changesIn(
  place: GitPlace,
  prefix: string,
  commits: string[],
  madeAt: Map<string, number>,
): Promise<CommittedChange[]> {
  const changes: CommittedChange[] = [];
  let [commit, fields] = ['', [] as string[]];
  const take = (record: string): void => {
    if (fields.length > 0) {
      // A merge has a mode and a blob for each parent, then its own.
      const [before = '', after = ''] = [fields[(fields.length - 1) / 2], fields.at(-2)];
      const path = join(prefix, pathFrom(record));
      changes.push({ path, before: /^0*$/.test(before) ? null : before, after, madeAt: madeAt.get(commit) });
      fields = [];
    } else if (record.startsWith(':')) fields = record.split(' ');
    else commit = record;
  };
  const args = ['diff-tree', '--stdin', '-z', '-r', '-c', '--raw', '--root', '--no-renames', '--no-abbrev'];
  // It has no use for the index, but would read it, and that may be large or damaged.
  const env = { ...place.env, GIT_INDEX_FILE: '' };
  await eachRecord({ ...place, env }, args, take, { input: commits.map((id) => `${id}\n`).join('') });
  return changes;
}

/** Each stash entry's own commit, then its later parents, which hold the index and the untracked files. */
async function partsOf(place: GitPlace, entries: string[]): Promise<string[][]> {
  const input = entries.map((id) => `${id}\n`).join('');
  const lines = input
    ? await gitLines(place, ['rev-list', '--no-walk', '--parents', '--stdin'], { input })
    : [];
  return lines.map((line) => line.split(' ').toSpliced(1, 1));
}

export async function stashedBlobs(place: GitPlace, entries: string[]): Promise<string[]> {
  const commits = (await partsOf(place, entries)).flat();
  return commits.length > 0 ? (await changesIn(place, '', commits, new Map())).map(({ after }) => after) : [];
}

/** HEAD's blobs, as far as `isWanted` asks for them, and what was committed or stashed since a time. */
export async function readCommitted(
  place: GitPlace,
  prefix: string,
  sinceMs: number,
  isWanted: (path: string, blob: string) => boolean,
): Promise<Committed> {
  const head = new Map<string, string>();
  const takeEntry = (record: string): void => {
    const tab = record.indexOf('\t');
    const [path, blob] = [prefix + (prefix && '/') + pathFrom(record.slice(tab + 1)), record.slice(12, tab)];
    if (isWanted(path, blob)) head.set(path, blob);
  };
  const since = `--max-age=${Math.floor(sinceMs / 1000) - SLACK_S}`;
  const [own, stashes, recent] = await Promise.all([
    reflogOf(place, 'HEAD', /^commit\b/),
    reflogOf(place, 'refs/stash', /^/),
    gitLines(place, ['rev-list', '--all', since]),
    eachRecord(place, ['ls-tree', '-r', '-z', 'HEAD'], takeEntry, { accept: [128] }),
  ]);
  // One that was made in the second of a save point may have come before it.
  const stashed = (await partsOf(place, [...stashes.keys()])).flatMap((parts) =>
    parts.map((id) => [id, (stashes.get(parts[0] ?? '') ?? 0) - 1] as const),
  );
  const commits = [...new Set([...recent, ...stashed.map(([id]) => id)])];
  return { head, changes: await changesIn(place, prefix, commits, new Map([...own, ...stashed])) };
}

/** The blobs that older commits have at some paths. Only those of `files` that git has at all are looked for. */
export async function olderBlobs(
  place: GitPlace,
  files: { path: string; blob: string | null }[],
): Promise<string[]> {
  const input = files.map(({ blob }) => `${blob}\n`).join('');
  const types = await gitLines(place, ['cat-file', '--batch-check=%(objecttype)'], { input });
  const paths = files.filter((_, index) => types[index] === 'blob').map(({ path }) => `:(literal)${path}`);
  if (paths.length === 0) return [];
  const commits: string[] = [];
  const signal = AbortSignal.timeout(WALK_MS);
  const args = ['rev-list', '--all', '--full-history', '--', ...paths.slice(0, MOST_WALKED_PATHS)];
  await eachRecord(place, args, (id) => commits.push(id), { end: '\n', signal }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return (await changesIn(place, '', commits, new Map())).map(({ after }) => after);
}

/** The files in which two commits differ. Undefined if git has lost one of them. */
export async function filesBetween(place: GitPlace, from: string, to: string): Promise<string[] | undefined> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to];
  return (await gitRecords(place, args).catch(() => undefined))?.map(pathFrom);
}

/** The contents of those blobs that git has. */
export function readBlobs(place: GitPlace, blobs: string[]): Map<string, Buffer> {
  const contents = new Map<string, Buffer>();
  if (blobs.length === 0) return contents;
  const output = gitBytes(place, ['cat-file', '--batch'], { input: `${blobs.join('\n')}\n` });
  let at = 0;
  for (const blob of blobs) {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('latin1', at, start).split(' ')[2]);
    if (size >= 0) contents.set(blob, output.subarray(start, start + size));
    at = size >= 0 ? start + size + 1 : start;
  }
  return contents;
}
