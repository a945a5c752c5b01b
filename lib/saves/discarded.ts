// Which saved files hold work that is now nowhere else.
import { join, relative } from 'node:path';
import { type GitPlace, readingAt } from '../checkout/git.ts';
import { type Committed, filesBetween, olderBlobs, readCommitted } from './committed.ts';
import { blobIdOf, digestOf, presentFile, statsOf } from './files.ts';
import { type History, isHeldBy, type SavedFile } from './history.ts';
import { lostModes } from './lost-modes.ts';
import { mergedOn } from './merged.ts';
import { emptyScan, repositoryHolding, type Scan, scanCheckout } from './scan.ts';
import type { Store } from './store.ts';

/** A file is `discarded` if it is gone or back at the commit, and `replaced` if it has other uncommitted content. */
export type Loss = 'discarded' | 'replaced';

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/** The versions that no later one has come of. What the index held counts only if the file itself held no work. */
function lastOfTheirLine({ files: all }: History): SavedFile[] {
  const working = groupBy(
    all.filter(({ staged, blob, base }) => !staged && blob !== base),
    ({ path }) => path,
  );
  const hasWorkingVersion = ({ path, first, last }: SavedFile): boolean =>
    (working.get(path) ?? []).some((other) => other.first <= last.id && (other.until ?? Infinity) >= first);
  const files = all.filter((file) => !file.staged || !hasWorkingVersion(file));
  const byContent = groupBy(files, ({ content, size, path }) => (size > 0 ? content : `empty ${path}`));
  return [...byContent.values()].flatMap((twins) => {
    const latestStart = twins.reduce((most, { first }) => Math.max(most, first), 0);
    const hasHeir = ({ first, last }: SavedFile): boolean =>
      first < latestStart && twins.some((twin) => twin.first > first && twin.last.id > last.id);
    return twins.filter((file) => file.fate !== 'edited' && file.blob !== file.base && !hasHeir(file));
  });
}

interface Present {
  scan: Scan;
  isUncommitted: (path: string) => boolean;
}

/** Where git gives no answer, as in a checkout that has been removed, any file may be uncommitted. */
export async function presentState(store: Store, { checkout, files }: History): Promise<Present> {
  const saved = new Set(files.map(({ path }) => path));
  const options = { isWanted: (path: string): boolean => saved.has(path) };
  const scan = checkout && (await scanCheckout(store.root, checkout.path, options).catch(() => undefined));
  const paths = new Set(scan?.files.map(({ path }) => path));
  return { scan: scan ?? emptyScan(), isUncommitted: (path) => !scan || paths.has(path) };
}

/** The contents that lie in the checkout uncommitted, under whichever name, if their size is one of `sizes`. */
function looseContents(top: string, { scan }: Present, sizes: Set<number>): Set<string> {
  const paths = scan.files
    .map(({ path }) => join(top, path))
    .filter((path) => sizes.has(statsOf(path)?.size ?? -1));
  return new Set(paths.flatMap((path) => presentFile(path)?.bytes ?? []).map(digestOf));
}

interface Suspect {
  file: SavedFile;
  /** Undefined if it is gone, and null if something is there that has no content to compare. */
  presentBlob: string | null | undefined;
}

function lossOf({ file, presentBlob }: Suspect, { head }: Committed, present: Present): Loss | undefined {
  const { path, base, fate, threat, until } = file;
  const isClean = head.has(path) && !present.isUncommitted(path) && presentBlob !== undefined;
  const isAtBase = presentBlob === base || (isClean && head.get(path) === base);
  // What a session has rewritten of its own was a draft of what came after.
  const isDraft = fate === 'overwritten' && file.maker !== null && file.maker === file.last.session;
  if (presentBlob === undefined || (base !== null && isAtBase)) return isDraft ? undefined : 'discarded';
  // As after `git reset --hard origin/main`.
  if (isClean) return threat === 'discard' && fate !== 'overwritten' ? 'discarded' : undefined;
  return fate === 'lost' || fate === 'overwritten' || (until === null && threat === 'discard')
    ? 'replaced'
    : undefined;
}

const isUnderAnotherCommit = ({ file, presentBlob }: Suspect, { head }: Committed): boolean =>
  presentBlob !== undefined && presentBlob !== file.base && head.get(file.path) !== file.base;

/** Those of the files that commits have changed since the save point after their loss. */
async function changedSince(
  place: GitPlace,
  files: SavedFile[],
  commit: string | null,
): Promise<SavedFile[]> {
  const changed: SavedFile[] = [];
  for (const [head, group] of groupBy(files, ({ next }) => next?.head ?? '')) {
    const between = head && commit ? await filesBetween(place, head, commit) : [];
    const paths = new Set(between);
    for (const file of group) if (!between || paths.has(file.path)) changed.push(file);
  }
  return changed;
}

/** It was edited once more, and then committed or stashed, before the next save point could see that. */
const wentOn = ({ base, last, next }: SavedFile, changes: Committed['changes'] = []): boolean =>
  changes.some(
    ({ before, madeAt = -1 }) =>
      before === base && madeAt >= Math.floor(last.time / 1000) && madeAt * 1000 <= (next?.time ?? Infinity),
  );

async function judgeInRepository(
  store: Store,
  history: History,
  present: Present,
  prefix: string,
  suspects: Suspect[],
): Promise<[SavedFile, Loss][]> {
  const folder = history.checkout ? join(history.path, prefix) : history.repository?.path;
  if (folder === undefined)
    return suspects.map((suspect) => [
      suspect.file,
      suspect.presentBlob === undefined ? 'discarded' : 'replaced',
    ]);
  const place = readingAt(store.root, folder);
  const [paths, blobs] = [
    new Set(suspects.map(({ file }) => file.path)),
    new Set(suspects.map(({ file }) => file.blob)),
  ];
  const since = suspects.reduce((earliest, { file }) => Math.min(earliest, file.last.time), Infinity);
  const committed = await readCommitted(
    place,
    prefix,
    since,
    (path, blob) => paths.has(path) || blobs.has(blob),
  );
  const changes = groupBy(committed.changes, ({ path }) => path);
  const kept = new Set<string | null>([
    ...committed.head.values(),
    ...committed.changes.map(({ after }) => after),
  ]);
  const isKept = (file: SavedFile): boolean => {
    const here = [committed.head.get(file.path), ...(changes.get(file.path) ?? []).map(({ after }) => after)];
    // Any empty file would pass for any other.
    if (file.size === 0) return here.includes(file.blob ?? '');
    if (kept.has(file.blob)) return true;
    // Git may have stored it with other line ends.
    const withLf = Buffer.from(store.read(file).toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
    const converted = blobIdOf(withLf, file.last.head);
    return converted !== file.base && here.includes(converted);
  };
  const staged = groupBy(
    history.files.filter((file) => file.staged),
    ({ path }) => path,
  );
  // A commit of what the index held leaves the rest of the file's work behind.
  const changesOf = ({ path, last }: SavedFile): Committed['changes'] | undefined =>
    changes
      .get(path)
      ?.filter(({ after }) => !staged.get(path)?.some((one) => one.blob === after && isHeldBy(last, one)));
  const found = suspects.flatMap((suspect) => {
    const { file } = suspect;
    const loss = lossOf(suspect, committed, present);
    const hasMoved = isUnderAnotherCommit(suspect, committed);
    return loss && !wentOn(file, changesOf(file)) && !isKept(file) ? { file, loss, hasMoved } : [];
  });
  const moved = found.filter(({ hasMoved }) => hasMoved);
  const wiped = moved.flatMap(({ file, loss }) => (loss === 'discarded' ? file : []));
  const settled = new Set([
    ...mergedOn(
      store,
      history.path,
      place,
      moved.map(({ file }) => file),
    ),
    // A save point does not know its submodules' commits.
    ...(prefix === ''
      ? await changedSince(place, wiped, present.scan.commit)
      : wiped.filter(({ next }) => next)),
  ]);
  const losses = found.flatMap(({ file, loss }): [SavedFile, Loss][] =>
    settled.has(file) ? [] : [[file, loss]],
  );
  const inner = losses.map(([{ path, blob, size }]) => ({ path: relative(prefix, path), blob, size }));
  const older = new Set<string | null>(
    await olderBlobs(
      place,
      inner.filter(({ size }) => size > 0),
    ),
  );
  return losses.filter(([file]) => file.size === 0 || !older.has(file.blob));
}

/** Newest first. `among` narrows the search. */
export async function findLosses(
  store: Store,
  history: History,
  among: (file: SavedFile) => boolean = () => true,
): Promise<Map<SavedFile, Loss>> {
  const suspects = [...groupBy(lastOfTheirLine(history).filter(among), ({ path }) => path)].flatMap(
    ([path, files]) => {
      const now = presentFile(join(history.path, path));
      const digest = now?.bytes && digestOf(now.bytes);
      const blobOf = ({ last }: SavedFile): string | null =>
        now?.bytes ? blobIdOf(now.bytes, last.head) : null;
      return files
        .filter(({ content }) => content !== digest)
        .map((file): Suspect => ({ file, presentBlob: now && blobOf(file) }));
    },
  );
  const losses = new Map<SavedFile, Loss>();
  for (const file of await lostModes(store, history, among)) losses.set(file, 'discarded');
  if (suspects.length === 0) return losses;
  const present = await presentState(store, history);
  const loose = looseContents(history.path, present, new Set(suspects.map(({ file }) => file.size || -2)));
  const indexed = new Map(present.scan.files.map(({ path, staged }) => [path, staged?.blob]));
  const isStillStaged = ({ file, presentBlob }: Suspect): boolean =>
    file.staged === 1 && presentBlob !== undefined && indexed.get(file.path) === file.blob;
  const left = suspects.filter((suspect) => !loose.has(suspect.file.content) && !isStillStaged(suspect));
  for (const [prefix, group] of groupBy(left, ({ file }) => repositoryHolding(present.scan, file.path)))
    for (const [file, loss] of await judgeInRepository(store, history, present, prefix, group))
      losses.set(file, loss);
  return new Map(
    history.files.flatMap((file) => (losses.has(file) ? [[file, losses.get(file) as Loss]] : [])),
  );
}
