// Rewrites a file of lines to which other programs may be appending, and loses none of their lines.
import { appendFileSync, linkSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { syncPath, writeDurable } from './durable.ts';
import { namesIn, realPath } from './files.ts';
import { withFolderLock } from './folder-lock.ts';
import { LIMITS } from './limits.ts';
import { pause } from './process.ts';
import { readBytes } from './read.ts';

/** How long a writer that opened the old file just before the swap gets to finish. */
const GRACE_MS = 30;

/** latin1 gives every byte back as it was, whether or not it is valid UTF-8. */
export const splitLines = (bytes: Buffer): string[] => bytes.toString('latin1').split(/(?<=\n)/);

/** Brings over what reached a replaced file after it was read. Its name says how much of it was read. */
function rescueLateLines(file: string): void {
  for (const name of namesIn(dirname(file))) {
    const [, of, read] = /^\.(.+)\.(\d+)\.rootbound-old$/.exec(name) ?? [];
    if (of !== basename(file)) continue;
    const old = join(dirname(file), name);
    const late =
      statSync(old).ino === statSync(file).ino ? Buffer.alloc(0) : readFileSync(old).subarray(Number(read));
    if (late.length > 0 && !readFileSync(file).includes(late)) {
      appendFileSync(file, late);
      syncPath(file);
    }
    rmSync(old);
  }
}

export function rewriteSharedLines(path: string, rewrite: (lines: string[]) => string[]): void {
  const file = realPath(path);
  withFolderLock(path, () => {
    rescueLateLines(file);
    const whole = readBytes(file, LIMITS.dataFile);
    if (!whole) return;
    // A last line with no end may still be growing, so it is brought over with the late ones.
    const before = whole.subarray(0, whole.lastIndexOf('\n') + 1);
    const after = Buffer.from(rewrite(splitLines(before)).join(''), 'latin1');
    if (after.equals(before)) return;
    linkSync(file, join(dirname(file), `.${basename(file)}.${before.length}.rootbound-old`));
    try {
      writeDurable(file, after, { keepTime: true });
      pause(GRACE_MS);
    } finally {
      rescueLateLines(file);
    }
  });
}
