// git's own index knows the blob of each file that it has checked out, which spares a new worktree from being read.
// git's idea of "unchanged" is too loose for that: it counts whole seconds, and obeys assume-unchanged.
// So its record of a file is believed only if it agrees with the file to the nanosecond.
import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../../checkout/git.ts';
import type { Root } from '../../store/root.ts';
import { statsOf } from '../stamps.ts';

/** The blob that git wrote to a file, if the file is untouched since. Converted line ends show in its size. */
type CheckedOut = (file: string, stats: Stats) => string | undefined;

/** These can change a file's content and keep its size. */
const UNCONVERTED = ':(attr:!filter !ident !working-tree-encoding)';

// git does not promise this layout. Under another one nothing matches, and the files are read instead.
const ENTRY =
  /100\d{3} (\w+) 0\t([^\0]+)\0 {2}ctime: (\d+):(\d+)\n.*\n.*\tino: (\d+)\n.*\n {2}size: (\d+)\t/g;

export async function readCheckedOut(root: Root, { path, gitDir }: Checkout): Promise<CheckedOut> {
  const written = statsOf(join(gitDir, 'index'))?.mtimeMs ?? 0;
  const place = placeAt({ env: { ...root.env, GIT_LITERAL_PATHSPECS: undefined } }, path);
  const stdout = await gitTextAsync(place, ['ls-files', '-z', '--stage', '--debug', '--', UNCONVERTED]);
  const entries = new Map<
    string | undefined,
    { oid?: string; changed: number; inode: number; size: number }
  >();
  for (const [, oid, file, seconds, nanoseconds, inode, size] of stdout.matchAll(ENTRY)) {
    const changed = Number(seconds) * 1000 + Number(nanoseconds) / 1e6;
    entries.set(file, { oid, changed, inode: Number(inode), size: Number(size) });
  }
  return (file, { ctimeMs, ino, size }) => {
    const entry = entries.get(file);
    // A file as new as git's index could have changed again within the same tick of the clock.
    const untouched = entry?.changed === ctimeMs && ctimeMs < written;
    return untouched && entry.size === size && entry.inode === ino % 2 ** 32 ? entry.oid : undefined;
  };
}

/** `sha1` or `sha256`. */
export const objectFormat = (root: Root, { path }: Checkout): Promise<string> =>
  gitTextAsync(placeAt(root, path), ['rev-parse', '--show-object-format']);
