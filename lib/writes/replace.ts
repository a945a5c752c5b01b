import * as v from 'valibot';
import { editTextInSteps } from '../system/edit-text.ts';
import type { Steps } from '../system/flush.ts';
import { absolutePath, defineWrite } from './write.ts';

/** One of the two can be part of the other, and then the longer says which is in place. */
const swapped = (text: string, old: string, replacement: string): string =>
  replacement.includes(old) && text.includes(replacement) ? text : text.replace(old, () => replacement);

/** Returns whether the replacement is in the file afterwards. */
function* swap(file: string, old: string, replacement: string): Steps<boolean> {
  let isInPlace = false;
  yield* editTextInSteps(file, (text) => {
    isInPlace = text.includes(old) || text.includes(replacement);
    return swapped(text, old, replacement);
  });
  return isInPlace;
}

/** Replaces one passage of a small file. If someone has changed that passage since, their change stands. */
export const replace = defineWrite(
  'replace',
  v.object({ file: absolutePath, before: v.string(), after: v.string() }),
  {
    summary: ({ file }) => `repoint ${file}`,
    paths: ({ file }) => [file],
    preview: ({ before, after }, text) => swapped(text, before, after),
    *apply({ file, before, after }, { note }) {
      if (!(yield* swap(file, before, after)))
        note(`Left alone: ${file}, which has changed or gone since the plan was made.`);
    },
    *undo({ file, before, after }) {
      yield* swap(file, after, before);
    },
  },
);
