import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { syncPath } from '../system/durable.ts';
import { errorCode } from '../system/refusal.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({ path: absolutePath, mode: v.number() });

function make({ path, mode }: v.InferOutput<typeof schema>): void {
  mkdirSync(path, { recursive: true, mode });
  syncPath(dirname(path));
}

function removeIfEmpty({ path }: { path: string }): void {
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
  apply: make,
  undo: removeIfEmpty,
});

export const removeEmptyFolder = defineWrite('remove-empty-folder', schema, {
  ...housekeeping,
  apply: removeIfEmpty,
  undo: make,
});
