// The files that a commit, or a range of commits, adds or changes.
import { type GitPlace, gitText } from '../checkout/git.ts';
import { asLines } from '../system/text.ts';
import { readObjects } from './objects.ts';

export interface Change {
  /** Relative to the top of the checkout. */
  path: string;
  blob: string;
  /** Absent for a staged file. */
  commit?: string;
}

const RAW = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-color'];

/** Reads git's raw diff format. A merge has one colon, one mode and one id more for each further parent. */
function parseRaw(output: string): Change[] {
  const fields = output.split('\0');
  const changes: Change[] = [];
  let commit: string | undefined;
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? '';
    const parents = field.search(/[^:]/);
    if (parents <= 0) {
      commit = field;
      continue;
    }
    const words = field.slice(parents).split(' ');
    const path = fields[++index] ?? '';
    // Deletions, symlinks and submodules have other modes.
    if (words[parents]?.startsWith('100')) {
      changes.push({ path, blob: words[2 * parents + 1] ?? '', ...(commit && { commit }) });
    }
  }
  return changes;
}

export const stagedChanges = (place: GitPlace, against: string[] = []): Change[] =>
  parseRaw(gitText(place, ['diff', '--cached', '--no-relative', ...RAW, ...against, '--']));

/** The git command that passes on those of the ids on its input whose objects are here, and fetches none. */
export const LIST_PRESENT =
  'rev-list --objects --no-object-names --no-walk --missing=allow-any --ignore-missing --stdin'.split(' ');

/** Leaves out the files that a partial clone has not fetched. They are in the remote's history already. */
export function withoutUnfetched(place: GitPlace, changes: Change[]): Change[] {
  const input = asLines(changes.map(({ blob }) => blob));
  const present = new Set(changes.length > 0 ? gitText(place, LIST_PRESENT, { input }).split('\n') : []);
  return changes.filter(({ blob }) => present.has(blob));
}

/** Leaves out what a merge in progress merely brings along. That is in the history already. */
export function withoutMerged<T extends Change>(place: GitPlace, changes: T[]): T[] {
  const [merged] = changes.length > 0 ? readObjects(place, ['MERGE_HEAD']) : [];
  if (!merged) return changes;
  const differing = new Set(stagedChanges(place, [merged.id]).map(({ path }) => path));
  return changes.filter(({ path }) => differing.has(path));
}

/** Goes commit by commit, because a file that a later commit deletes is still in the history. */
export function changesInRange(place: GitPlace, range: string): Change[] {
  const commits = gitText(place, ['rev-list', '--reverse', '--end-of-options', range, '--']);
  return parseRaw(
    gitText(place, ['diff-tree', '--stdin', '-r', '--root', '-c', ...RAW], { input: `${commits}\n` }),
  );
}
