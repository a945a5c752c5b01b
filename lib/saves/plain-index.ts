// Listing a large index through git costs a fifth of a save, and nearly always finds nothing. The layout is that of
// gitformat-index(5).
import { statSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const MOST_BYTES = 32 * 2 ** 20;
/** With SHA-1. An index of longer ids fails the checks below. */
const [HEADER, MODE_AT, FLAGS_AT, NAME_AT, CHECKSUM] = [12, 24, 60, 62, 20];
/** Below it the flags are only the name's length: no assume-unchanged, no extended flags, no conflict. */
const LONGEST_NAME = 0xfff;

function isPlain(index: Buffer): boolean {
  const view = new DataView(index.buffer, index.byteOffset, index.length);
  if (index.toString('latin1', 0, 8) !== 'DIRC\0\0\0\x02') return false;
  let at = HEADER;
  for (let left = view.getUint32(8); left > 0; left--) {
    const mode = view.getUint32(at + MODE_AT);
    const flags = view.getUint16(at + FLAGS_AT);
    if (flags >= LONGEST_NAME || (mode !== 0o100644 && mode !== 0o100755 && mode !== 0o120000)) return false;
    at += (NAME_AT + flags + 8) & ~7;
  }
  // An extension that must be understood, such as a split index's, has a name in lower case.
  while (at < index.length - CHECKSUM && /[A-Z]/.test(index.toString('latin1', at, at + 1)))
    at += 8 + view.getUint32(at + 4);
  return at === index.length - CHECKSUM;
}

/** True only if it is certain that the index has no submodule, and no file that `git status` does not look at. */
export function hasPlainIndex(gitDir: string): boolean {
  try {
    const file = join(gitDir, 'index');
    return statSync(file).size <= MOST_BYTES && isPlain(readFileSync(file));
  } catch {
    // Git is asked, and says what is wrong with it.
    return false;
  }
}
