// The names under which a tree is built or taken apart, so that a kill leaves its own name whole or absent.
import { renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';

/**
 * `partial`: a copy being made. `leaving`: a tree on its way out. `checking`: its files, just before deletion.
 * `renaming`: a tree between two spellings of its name.
 */
const STAGES = ['partial', 'leaving', 'checking', 'renaming'] as const;

/** The same on every run, so that a rerun finds what a killed one left. */
export const stagingName = (path: string, stage: (typeof STAGES)[number]): string =>
  join(dirname(path), `.${basename(path).slice(0, 60)}.rootbound-${stage}`);

export const stagedBeside = (path: string): string[] =>
  STAGES.map((stage) => stagingName(path, stage)).filter(exists);

/** Where rootbound puts what it could not prove safe to delete. Nothing ever deletes it. */
const leftoverName = (path: string, number: number): string =>
  join(dirname(path), `${basename(path).slice(0, 60)}.left-by-rootbound${number > 1 ? `-${number}` : ''}`);

export function freeLeftoverName(path: string, isTaken = exists): string {
  let number = 1;
  while (isTaken(leftoverName(path, number))) number++;
  return leftoverName(path, number);
}

export const isLeftoverOf = (name: string, path: string): boolean =>
  name.startsWith(basename(leftoverName(path, 1))) ||
  STAGES.some((stage) => name === basename(stagingName(path, stage)));

export function refuseOverwrite(path: string): void {
  if (exists(path))
    throw new Refusal(`${path} exists already, and is never overwritten. Move it out of the way.`);
}

export function renameToFreeName(from: string, to: string): void {
  refuseOverwrite(to);
  renameSync(from, to);
}
