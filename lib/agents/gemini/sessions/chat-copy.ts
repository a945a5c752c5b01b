// A copy of a chat in which no path that the client acts on leads to the original.
import { createHash } from 'node:crypto';
import { futimesSync, rmSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { chunksForward, type OpenFile, readRange, withOpenFile } from '../../../formats/json-lines.ts';
import { withFile } from '../../../system/durable.ts';
import { exists } from '../../../system/files.ts';
import { unlessMissing } from '../../../system/refusal.ts';
import { renameToFreeName, stagingName } from '../../../writes/staging.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { repathed, repathingSchema } from './chat-paths.ts';
import { isOneObject } from './chat.ts';

/** `size` is how much of the original is copied. */
const schema = v.object({
  from: absolutePath,
  to: absolutePath,
  size: v.number(),
  repathing: repathingSchema,
});

type ChatCopy = v.InferOutput<typeof schema>;

function* copiedChunks({ from, size, repathing }: ChatCopy, original: OpenFile): Generator<Buffer> {
  let pending = isOneObject(from) ? [readRange(original, 0, size)] : [];
  for (const chunk of isOneObject(from) ? [] : chunksForward({ ...original, size })) {
    const end = chunk.lastIndexOf(10) + 1;
    if (end > 0) yield repathed(repathing, Buffer.concat([...pending, chunk.subarray(0, end)]));
    pending = end > 0 ? [chunk.subarray(end)] : [...pending, chunk];
  }
  yield repathed(repathing, Buffer.concat(pending));
}

function digestOfFile(path: string, chunksOf: (file: OpenFile) => Iterable<Buffer>): string | undefined {
  const hash = createHash('sha256');
  return unlessMissing(() =>
    withOpenFile(path, (file) => {
      for (const chunk of chunksOf(file)) hash.update(chunk);
      return hash.digest('hex');
    }),
  );
}

/** Whether the original would still give exactly this copy. */
const isSafeToDelete = (data: ChatCopy): boolean =>
  digestOfFile(data.to, chunksForward) === digestOfFile(data.from, (file) => copiedChunks(data, file));

export const chatCopy = defineWrite('gemini-chat-copy', schema, {
  summary: ({ from, to }) => `copy ${from} -> ${to}`,
  paths: ({ to }) => [to],
  reads: ({ from }) => [from],
  *apply(data, { note }) {
    const { from, to } = data;
    if (!exists(from)) return note(`Not copied: ${from}, which has gone.`);
    if (isSafeToDelete(data)) return;
    const partial = stagingName(to, 'partial');
    try {
      withOpenFile(from, (original) =>
        withFile(partial, 'w', (descriptor) => {
          for (const chunk of copiedChunks(data, original)) writeFileSync(descriptor, chunk);
          futimesSync(descriptor, original.modifiedMs / 1000, original.modifiedMs / 1000);
        }),
      );
      yield [partial];
      renameToFreeName(partial, to);
    } finally {
      rmSync(partial, { force: true });
    }
  },
  undo(data, { note }) {
    rmSync(stagingName(data.to, 'partial'), { force: true });
    if (isSafeToDelete(data)) rmSync(data.to, { force: true });
    else if (exists(data.to)) note(`Left in place: ${data.to}, which has turns that ${data.from} has not.`);
  },
  laterWork: (data) => (exists(data.to) && !isSafeToDelete(data) ? data.to : undefined),
});
