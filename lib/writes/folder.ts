import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { isFinderFile, namesIn } from '../system/files.ts';
import { errorCode } from '../system/refusal.ts';
import { entryAt } from '../system/tree.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({ path: absolutePath, mode: v.number() });

const make = ({ path, mode }: v.InferOutput<typeof schema>): void =>
  void mkdirSync(path, { recursive: true, mode });

function removeIfEmpty({ path }: { path: string }): void {
  const files = entryAt(path)?.isDirectory() ? namesIn(path).map((name) => join(path, name)) : [];
  if (files.every((file) => isFinderFile(file) && entryAt(file)?.isFile()))
    for (const file of files) rmSync(file);
  try {
    rmdirSync(path);
  } catch (error) {
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST', 'ENOTDIR'].includes(errorCode(error) ?? '')) throw error;
  }
}

const housekeeping = {
  summary: (): undefined => undefined,
  paths: ({ path }: { path: string }): string[] => [path],
};

export const makeFolder = defineWrite('make-folder', schema, {
  ...housekeeping,
  sharesPhase: true,
  apply: make,
  undo: removeIfEmpty,
});

export const removeEmptyFolder = defineWrite('remove-empty-folder', schema, {
  ...housekeeping,
  apply: removeIfEmpty,
  undo: make,
});
