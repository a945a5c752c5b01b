// The files that a target of `why` is about, and their versions in git.
import { gitBytes, type GitPlace, gitText } from '../checkout/git.ts';
import type { ChangedFile } from '../sessions/authorship/authors.ts';
import { diffLines } from '../sessions/authorship/lines.ts';
import { type FileVersion, fileVersion } from '../sessions/authorship/placement.ts';
import { type FileAt, LARGEST_FILE, type Target } from './target.ts';

interface TargetFile {
  /** Relative to the top of the checkout. A file that the change renamed has both its names. */
  names: string[];
  /** Most files of a large commit match no edit, and are never read. */
  read(): ChangedFile;
}

/** Empty where the commit has no such file. */
function versionAt(place: GitPlace, file: FileAt | undefined): FileVersion {
  const options = { accept: [128], stopAfter: LARGEST_FILE };
  return fileVersion(
    file ? gitBytes(place, ['cat-file', 'blob', `${file.commit}:${file.name}`], options).toString() : '',
  );
}

/** The commits that changed a file from some second on, newest first. */
function changesSince(
  place: GitPlace,
  { commit, name }: FileAt,
  second: number,
): { second: number; commit: string }[] {
  const log = gitText(place, [
    'rev-list',
    '--timestamp',
    `--max-age=${second}`,
    commit,
    '--',
    `:(literal)${name}`,
  ]);
  return [...log.matchAll(/^(\d+) (\w+)$/gm)].map(([, time, id = '']) => ({
    second: Number(time),
    commit: id,
  }));
}

function historyUpTo(place: GitPlace, before: FileAt | undefined): ChangedFile['committedSince'] {
  const versions = new Map<string, FileVersion>();
  let log = { since: Infinity, changes: [] as ReturnType<typeof changesSince> };
  return (timeMs) => {
    if (!before || Number.isNaN(timeMs)) return undefined;
    const since = Math.floor(timeMs / 1000);
    if (since < log.since) log = { since, changes: changesSince(place, before, since) };
    const version = (commit: string): FileVersion => {
      const found = versions.get(commit) ?? versionAt(place, { commit, name: before.name });
      versions.set(commit, found);
      return found;
    };
    const first = log.changes.findLast(({ second }) => second >= since);
    return first && { first: version(first.commit), last: version(before.commit) };
  };
}

/** A merge is compared with its first parent. */
function filesOfCommit(place: GitPlace, commit: string, parent: string | undefined): TargetFile[] {
  const sides = parent === undefined ? ['--root', commit] : [parent, commit];
  const listing = gitText(place, [
    'diff-tree',
    '-r',
    '-z',
    '-M',
    '--name-status',
    '--no-commit-id',
    ...sides,
  ]);
  return [...listing.matchAll(/(?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0/g)].map(([, oldName, name = '']) => ({
    names: oldName === undefined ? [name] : [name, oldName],
    read() {
      const before = parent === undefined ? undefined : { commit: parent, name: oldName ?? name };
      const version = versionAt(place, { commit, name });
      const previous = versionAt(place, before);
      const { added, removed } = diffLines(previous.keys, version.keys);
      const lines = added.flatMap((isAdded, index) => (isAdded ? [index] : []));
      return {
        version,
        lines,
        isCommit: true,
        removed,
        previous: () => previous,
        committedSince: historyUpTo(place, before),
      };
    },
  }));
}

export function filesOf(target: Target, parent: string | undefined): TargetFile[] {
  if (target.kind === 'commit') return filesOfCommit(target.place, target.commit, parent);
  const { place, name, index, before } = target;
  let previous: FileVersion | undefined;
  const read = (): ChangedFile => ({
    version: target.kind === 'committed line' ? versionAt(place, target) : fileVersion(target.text),
    lines: [index],
    removed: [],
    previous: () => (previous ??= versionAt(place, before)),
    committedSince: historyUpTo(place, before),
  });
  return [{ names: [...new Set([name, before?.name ?? name])], read }];
}
