import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import * as v from 'valibot';
import { exists } from '../system/files.ts';
import { rewriteSharedLines, splitLines } from '../system/shared-lines.ts';
import { plural } from '../system/text.ts';
import { absolutePath, defineWrite } from './write.ts';

/** `lines` is a kept file, so that the journal holds no prompt. `isNew`: there was no such file. */
const schema = v.object({ file: absolutePath, lines: absolutePath, count: v.number(), isNew: v.boolean() });

/** Adds lines to a prompt history that running clients append to. */
export const addLines = defineWrite('add-lines', schema, {
  summary: ({ file, count }) => `add ${plural(count, 'prompt')} to ${file}`,
  paths: ({ file }) => [file],
  apply({ file, lines }) {
    if (!exists(file)) appendFileSync(file, '', { mode: 0o600 });
    rewriteSharedLines(file, (present) => {
      const known = new Set(present);
      return [...present, ...splitLines(readFileSync(lines)).filter((line) => !known.has(line))];
    });
  },
  undo({ file, lines, isNew }) {
    if (!exists(file)) return;
    const added = new Set(splitLines(readFileSync(lines)));
    rewriteSharedLines(file, (present) => present.filter((line) => !added.has(line)));
    if (isNew && statSync(file).size === 0) rmSync(file);
  },
});
