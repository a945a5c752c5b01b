import { join } from 'node:path';
import * as v from 'valibot';
import { readGitFile } from '../../checkout/pointers.ts';
import { repositoryState } from '../../checkout/project.ts';
import { parseLine, readJsonObject, refuseNewerVersion } from '../../formats/json.ts';
import { parseWith } from '../../formats/schema.ts';
import { LIMITS } from '../../system/limits.ts';
import { writeIfChanged } from './block.ts';

const storedRecord = v.object({ root: v.pipe(v.string(), v.startsWith('/')), shared: v.boolean() });

/** That a repository is to have the hooks, from which root, and whether `init --shared` was run in it. */
export type HooksRecord = v.InferOutput<typeof storedRecord>;

export const recordFile = (commonDir: string): string => join(repositoryState(commonDir), 'git-hooks.json');

export function readRecord(commonDir: string): HooksRecord | undefined {
  const file = recordFile(commonDir);
  const stored = readJsonObject(file, LIMITS.configFile);
  refuseNewerVersion(stored?.version, 1, file);
  return stored && parseWith(storedRecord, stored, file);
}

export const isNewerRecord = (commonDir: string): boolean =>
  Number(parseLine(readGitFile(recordFile(commonDir)) ?? '')?.version) > 1;

export const writeRecord = (commonDir: string, record: HooksRecord): boolean =>
  writeIfChanged(recordFile(commonDir), `${JSON.stringify({ version: 1, ...record }, undefined, 2)}\n`);
