// With reftable, HEAD is no file but a record in `<git dir>/reftable`. Reading it there spares a hook the start of git.
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../system/refusal.ts';
import { readGitFile } from './pointers.ts';

/** Names in capitals sort before `refs/`, so they are a table's first records. */
const START_BYTES = 4096;
const [DELETED, SYMBOLIC] = [0, 3];

interface RootRef {
  type: number;
  /** The ref that a symbolic one names. */
  target: string | undefined;
}

function startOf(file: string): Buffer {
  const [descriptor, bytes] = [openSync(file, 'r'), Buffer.alloc(START_BYTES)];
  try {
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** The layout is that of git's Documentation/technical/reftable. */
function findInTable(table: Buffer, wanted: string): RootRef | undefined {
  const header = table[4] === 1 ? 24 : 28;
  if (table.length < header + 4 || table.toString('latin1', header, header + 1) !== 'r') return undefined;
  const idLength = header === 28 && table.toString('latin1', 24, 28) === 's256' ? 32 : 20;
  const blockEnd = table.readUIntBE(header + 1, 3);
  // A block ends with a list of 3-byte offsets, and their count.
  const end = blockEnd > table.length ? table.length : blockEnd - 2 - 3 * table.readUInt16BE(blockEnd - 2);
  let at = header + 4;
  const number = (): number => {
    let value = (table[at] ?? 0) & 0x7f;
    while ((table[at++] ?? 0) & 0x80) value = (value + 1) * 128 + ((table[at] ?? 0) & 0x7f);
    return value;
  };
  const text = (length: number): string => table.toString('utf8', at, (at += length));
  for (let name = ''; at < end && name < wanted;) {
    const [shared, lengthAndType] = [number(), number()];
    const type = lengthAndType & 7;
    name = name.slice(0, shared) + text(lengthAndType >> 3);
    number();
    const target = type === SYMBOLIC ? text(number()) : undefined;
    if (name === wanted) return { type, target };
    if (type !== SYMBOLIC) at += type * idLength;
  }
  return undefined;
}

/** A ref such as `HEAD` or `CHERRY_PICK_HEAD`. Undefined if there is none, or the repository keeps its refs in files. */
export function readRootRef(gitDir: string, name: string): RootRef | undefined {
  const folder = join(gitDir, 'reftable');
  for (const table of readGitFile(join(folder, 'tables.list'))?.split('\n').reverse() ?? []) {
    const found = unlessMissing(() => findInTable(startOf(join(folder, table)), name));
    if (found) return found.type === DELETED ? undefined : found;
  }
  return undefined;
}
