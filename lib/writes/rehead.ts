import { fchmodSync, fstatSync, fsyncSync, futimesSync, rmSync, statSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { chunksForward, readFirstLine, withOpenFile } from '../formats/json-lines.ts';
import { withFile } from '../system/durable.ts';
import { exists } from '../system/files.ts';
import { renameDurably, stagingName } from './tree.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({
  from: absolutePath,
  to: absolutePath,
  before: v.string(),
  after: v.string(),
  /** The size of `from` when this was planned. */
  size: v.number(),
});

/** Writes `to` as `from` with another first line. They may be one file. */
function rewrite(from: string, to: string, before: string, after: string): void {
  const partial = stagingName(to, 'partial');
  try {
    withOpenFile(from, (source) => {
      if (readFirstLine(source) !== before) return;
      withFile(partial, 'w', (descriptor) => {
        writeFileSync(descriptor, after);
        for (const chunk of chunksForward(source, Buffer.byteLength(before)))
          writeFileSync(descriptor, chunk);
        fchmodSync(descriptor, fstatSync(source.descriptor).mode);
        futimesSync(descriptor, source.modifiedMs / 1000, source.modifiedMs / 1000);
        fsyncSync(descriptor);
      });
      renameDurably(partial, to);
    });
  } finally {
    rmSync(partial, { force: true });
  }
}

/** Changes the header of a transcript, in place or in a copy, for formats where no appended line will do. */
export const rehead = defineWrite('rehead', schema, {
  summary: ({ from, to }) =>
    from === to ? `change the header of ${to}` : `copy ${from} -> ${to}, with a new header`,
  paths: ({ to }) => [to],
  apply({ from, to, before, after }) {
    if (exists(from) && (from === to || !exists(to))) rewrite(from, to, before, after);
  },
  undo({ from, to, before, after }) {
    rmSync(stagingName(to, 'partial'), { force: true });
    if (from !== to) rmSync(to, { force: true });
    else if (exists(to)) rewrite(to, to, after, before);
  },
  laterWork({ from, to, before, after, size }, check) {
    if (from === to || !exists(to)) return undefined;
    const copied = size + Buffer.byteLength(after) - Buffer.byteLength(before);
    return exists(from) && (check.isWrittenLater(to) || statSync(to).size === copied) ? undefined : to;
  },
});
