// Node can neither read nor copy ACLs and extended attributes, and it fills a file's holes. The system's `cp` can.
import { chmodSync, type Stats } from 'node:fs';
import { runSystemProgram } from './programs.ts';

/**
 * On Linux, the group bits of a file with an ACL are the ACL's mask. Copied alone, they would open the file to the
 * whole group. On macOS an ACL has no part in the mode.
 */
export const mayHaveAcl = ({ mode }: Stats): boolean =>
  process.platform === 'linux' && ((mode >> 3) & ~mode & 0o7) !== 0;

/** Lets the same people use `staged` as `original`, which it is to replace or to stand beside. */
export function keepAccess(original: string, stats: Stats, staged: string): void {
  if (mayHaveAcl(stats))
    runSystemProgram('cp', ['--attributes-only', '--preserve=mode,ownership,xattr', '--', original, staged]);
  chmodSync(staged, stats.mode);
}

/** Names go through xargs because they are bytes. Descriptor 3 ends when we do, and no cp may write on after that. */
const COPY_PAIRS = `
  (read -r line <&3; kill -s KILL -- -$$) >/dev/null 2>&1 &
  xargs -0 -n 2 cp -a -- 3<&-
  status=$?; kill $!; exit $status`;

/** Copies files and trees to free names, as `cp -a` does. Returns what cp has complained of, if it has. */
export function copyWithAttributes(pairs: [from: Buffer, to: Buffer][]): string[] {
  if (pairs.length === 0) return [];
  const { status, signal, error, stderr } = runSystemProgram('sh', ['-c', COPY_PAIRS], {
    input: Buffer.concat(pairs.flat().flatMap((path) => [path, Buffer.alloc(1)])),
    stdio: ['pipe', 'ignore', 'pipe', 'pipe'],
    detached: true,
  });
  if (status === 0) return [];
  const complaints = stderr?.trim() || `cp failed: ${error?.message ?? signal ?? `status ${status}`}`;
  // Each ends in its cause, which reads as in Node's own errors: "no space left on device".
  return complaints
    .split('\n')
    .map((line) => line.replace(/: [A-Z][a-z][^:]*$/, (cause) => cause.toLowerCase()));
}
