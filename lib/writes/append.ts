import { ftruncateSync, futimesSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { type OpenFile, readRange, withOpenFile } from '../formats/json-lines.ts';
import { withFile } from '../system/durable.ts';
import { unlessMissing } from '../system/refusal.ts';
import { absolutePath, defineWrite, type Write } from './write.ts';

const schema = v.object({ file: absolutePath, size: v.number(), modifiedMs: v.number(), text: v.string() });

type Append = v.InferOutput<typeof schema>;

/** How many bytes of the text are in place, or 'changed' if someone else has written since the plan. */
function progressOf({ file, size, text }: Append): number | 'changed' | undefined {
  const bytes = Buffer.from(text);
  return unlessMissing(() =>
    withOpenFile(file, (open) => {
      const added = open.size - size;
      const ours =
        added >= 0 &&
        added <= bytes.length &&
        readRange(open, size, open.size).equals(bytes.subarray(0, added));
      return ours ? added : 'changed';
    }),
  );
}

export function changeLog(file: string, modifiedMs: number, edit: (descriptor: number) => void): void {
  withFile(file, 'a', (descriptor) => {
    edit(descriptor);
    // Clients take the newest session by this time.
    futimesSync(descriptor, modifiedMs / 1000, modifiedMs / 1000);
  });
}

/** A torn last line stays as it is, on a line of its own. */
export const lineBreakFor = (open: OpenFile): string =>
  open.size > 0 && readRange(open, open.size - 1, open.size)[0] !== 10 ? '\n' : '';

export const append = defineWrite('append', schema, {
  summary: ({ file }) => `append the new paths to ${file}`,
  paths: ({ file }) => [file],
  apply(data, { note }) {
    const done = progressOf(data);
    if (done === undefined) return note(`Not carried: ${data.file}, which has gone.`);
    const { modifiedMs, rest } =
      done === 'changed'
        ? withOpenFile(data.file, (open) => ({ ...open, rest: lineBreakFor(open) + data.text.trimStart() }))
        : { ...data, rest: Buffer.from(data.text).subarray(done) };
    changeLog(data.file, modifiedMs, (descriptor) => writeFileSync(descriptor, rest));
  },
  undo(data) {
    if (typeof progressOf(data) !== 'number') return;
    changeLog(data.file, data.modifiedMs, (descriptor) => ftruncateSync(descriptor, data.size));
  },
  laterWork: (data) => (progressOf(data) === 'changed' ? data.file : undefined),
});

/** Plans to append lines to `file`, which by then is `source` moved or copied, and longer by `growth` bytes. */
export function appendLines(source: OpenFile, file: string, lines: object[], growth = 0): Write {
  const text = lineBreakFor(source) + lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  return append({ file, size: source.size + growth, modifiedMs: source.modifiedMs, text });
}
