// The client acts on three kinds of path in a chat: `/rewind` writes to each `filePath`, a resumed session may edit
// all its `directories`, and the model is sent to a saved file for the rest of a long output.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { searchLines } from '../../../formats/json-lines-search.ts';
import { type Line, linesForward, type OpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import { absolutePath, shiftSchema } from '../../../writes/write.ts';
import { currentMessages } from './replay.ts';
import { belongingsOf } from './store.ts';

/** `outputs` has the id under which the chat's outputs were saved, and the folder that will hold them. */
export const repathingSchema = v.object({
  shifts: v.array(shiftSchema),
  outputs: v.object({ id: v.string(), folder: absolutePath }),
});

export type Repathing = v.InferOutput<typeof repathingSchema>;

export const outputsIn = (slugFolder: string, id: string, newId = id): Repathing['outputs'] => ({
  id,
  folder: join(slugFolder, belongingsOf(newId).outputs),
});

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,4096}"`;
const PATHS = new RegExp(
  String.raw`("(?:filePath|directories)": ?)(${STRING}|\[(?:\s*${STRING},?)*\s*\])`,
  'g',
);

/** The client names such a file after a colon, in a sentence or as a key's value. */
const OUTPUTS = /(: ?"?)\/(?:(?!: )[^"\\\n]){0,1024}?\/tool-outputs\/session-([\w-]+)(?=\/)/g;

const asLatin1 = (json: string): string => Buffer.from(json).toString('latin1');

/** Whole lines of a chat, with those paths changed and every other byte as it was. */
export function repathed({ shifts, outputs }: Repathing, lines: Buffer): Buffer {
  const text = lines.toString('latin1').replace(PATHS, (whole, key: string, written: string) => {
    const { value } = parseLine(`{"value":${Buffer.from(written, 'latin1').toString()}}`) ?? {};
    const after = shiftedJson(shifts, value);
    return isDeepStrictEqual(after, value) ? whole : key + asLatin1(JSON.stringify(after));
  });
  if (!text.includes('/tool-outputs/')) return Buffer.from(text, 'latin1');
  const folder = asLatin1(JSON.stringify(outputs.folder).slice(1, -1));
  return Buffer.from(
    text.replace(OUTPUTS, (whole, lead: string, id: string) => (id === outputs.id ? lead + folder : whole)),
    'latin1',
  );
}

/** A message that is appended again takes the place of its earlier self. */
export function repathedMessages(file: OpenFile, repathing: Repathing): Line[] {
  if (searchLines(file, { pattern: /"filePath"|\/tool-outputs\// }).next().done) return [];
  return currentMessages(linesForward(file, '{')).flatMap((message): Line[] => {
    const before = Buffer.from(JSON.stringify(message));
    const after = repathed(repathing, before);
    return after.equals(before) ? [] : [JSON.parse(after.toString()) as Line];
  });
}
