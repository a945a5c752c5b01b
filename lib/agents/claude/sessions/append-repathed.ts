import * as v from 'valibot';
import { withOpenFile } from '../../../formats/json-lines.ts';
import { unlessMissing } from '../../../system/refusal.ts';
import { append, appendLines } from '../../../writes/append.ts';
import { absolutePath, defineWrite, shiftSchema, type Write } from '../../../writes/write.ts';
import { repathedLines } from './repathed-lines.ts';

const schema = v.object({
  file: absolutePath,
  size: v.number(),
  modifiedMs: v.number(),
  shifts: v.array(shiftSchema),
  results: v.object({ folder: absolutePath, names: v.array(v.string()) }),
  memory: v.optional(absolutePath),
  /** The lines that end the file. */
  lines: v.array(v.record(v.string(), v.unknown())),
});

/** The file's first `size` bytes never change, so every run finds the same lines in them. */
function asAppend({ file, size, modifiedMs, lines, ...repathing }: v.InferOutput<typeof schema>): Write {
  const planned = unlessMissing(() =>
    withOpenFile(file, (open) => {
      const source = { ...open, size, modifiedMs };
      const all = [...repathedLines(source, repathing), ...lines];
      return all.length > 0 ? appendLines(source, file, all) : undefined;
    }),
  );
  return planned ?? append({ file, size, modifiedMs, text: '' });
}

/** An append of `repathedLines`. They are worked out as it runs, so that neither a plan nor a journal holds them. */
export const appendRepathed = defineWrite('append-repathed', schema, {
  summary: ({ file, lines }) => (lines.length > 0 ? `append the new paths to ${file}` : undefined),
  paths: ({ file }) => [file],
  apply: (data, context) => asAppend(data).apply(context),
  undo: (data, context) => asAppend(data).undo(context),
  laterWork: (data, check) => asAppend(data).laterWork(check),
});
