import { ftruncateSync, statSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { chunksForward, withOpenFile } from '../formats/json-lines.ts';
import { startsWithFile } from '../system/tree.ts';
import { changeLog } from './append.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({
  file: absolutePath,
  /** The file as it was. */
  size: v.number(),
  wasModifiedMs: v.number(),
  /** A kept file with what is to be appended. */
  tail: absolutePath,
  modifiedMs: v.number(),
});

type Extend = v.InferOutput<typeof schema>;

/** How many bytes of the tail are in place; undefined if someone else has changed the file. */
function progressOf({ file, size, tail }: Extend): number | undefined {
  const added = (statSync(file, { throwIfNoEntry: false })?.size ?? -1) - size;
  return added >= 0 && startsWithFile(tail, file, size) ? added : undefined;
}

/** Appends turns, which may be too many for a journal. */
export const extend = defineWrite('extend', schema, {
  summary: ({ file }) => `append the new turns to ${file}`,
  paths: ({ file }) => [file],
  apply(data, { note }) {
    const done = progressOf(data);
    if (done === undefined)
      return note(`Left as it is: ${data.file}, which has changed meanwhile. Import the bundle again.`);
    changeLog(data.file, data.modifiedMs, (descriptor) =>
      withOpenFile(data.tail, (tail) => {
        for (const chunk of chunksForward(tail, done)) writeFileSync(descriptor, chunk);
      }),
    );
  },
  undo(data) {
    if (progressOf(data) !== undefined)
      changeLog(data.file, data.wasModifiedMs, (descriptor) => ftruncateSync(descriptor, data.size));
  },
  laterWork: (data) =>
    progressOf(data) === undefined && statSync(data.file, { throwIfNoEntry: false }) ? data.file : undefined,
});
