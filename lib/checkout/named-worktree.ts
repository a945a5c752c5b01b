import { isSameEntry } from '../system/files.ts';
import type { Checkout } from './checkout.ts';

/** Where the volume ignores case, git does too. */
const endsWithNames = (path: string, typed: string): boolean =>
  path.at(-typed.length - 1) === '/' &&
  (path.endsWith(typed) || isSameEntry(path, path.slice(0, -typed.length) + typed));

/** What `git worktree remove` takes `typed` for: the only worktree whose path ends so, else the one at `path`. */
export function namedWorktrees(checkouts: Checkout[], typed: string, path: string | undefined): Checkout[] {
  const linked = checkouts.filter(({ kind }) => kind === 'linked');
  const bySuffix = linked.filter((each) => endsWithNames(each.path, typed));
  return bySuffix.length === 1 ? bySuffix : linked.filter((each) => each.path === path);
}
