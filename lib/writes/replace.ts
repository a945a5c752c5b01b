import * as v from 'valibot';
import { writeDurable } from '../system/durable.ts';
import { LIMITS } from '../system/limits.ts';
import { readText } from '../system/read.ts';
import { absolutePath, defineWrite } from './write.ts';

function swap(file: string, old: string, replacement: string): void {
  const text = readText(file, LIMITS.dataFile);
  // One of the two can be part of the other, and then the longer says which is in place.
  if (!text?.includes(old) || (replacement.includes(old) && text.includes(replacement))) return;
  writeDurable(
    file,
    text.replace(old, () => replacement),
    { keepTime: true },
  );
}

/** Replaces one passage of a small file. If someone has changed that passage since, their change stands. */
export const replace = defineWrite(
  'replace',
  v.object({ file: absolutePath, before: v.string(), after: v.string() }),
  {
    summary: ({ file }) => `repoint ${file}`,
    paths: ({ file }) => [file],
    apply: ({ file, before, after }) => swap(file, before, after),
    undo: ({ file, before, after }) => swap(file, after, before),
  },
);
