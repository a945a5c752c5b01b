// What lies where, after a carry that was stopped or that could not delete everything.
import { dirname, join } from 'node:path';
import { exists, namesIn } from '../system/files.ts';
import { isLeftoverOf, stagingName } from '../writes/staging.ts';
import type { Write } from '../writes/write.ts';

export const isTreeWrite = ({ kind }: { kind: string }): boolean => kind === 'move' || kind === 'copy';

/** A line for each hidden folder that a stopped move or copy has beside its two ends. */
export function describeStaged(write: Write | undefined): string[] {
  const paths = write && isTreeWrite(write) ? write.paths : [];
  const isBeingTakenApart = paths.some((path) => exists(stagingName(path, 'checking')));
  return paths.flatMap((path) => {
    const meanings = {
      partial: isBeingTakenApart
        ? `is the whole of what was to become ${path}`
        : `is an unfinished copy for ${path}`,
      leaving: isBeingTakenApart ? `has some files of ${path}` : `is ${path}, under another name`,
      checking: `has files of ${path}, which may be newer than their copies`,
    };
    return (['partial', 'leaving', 'checking'] as const).flatMap((stage) =>
      exists(stagingName(path, stage)) ? [`${stagingName(path, stage)} ${meanings[stage]}.`] : [],
    );
  });
}

/** What carries have kept beside these paths, because they could not delete it or prove that to be safe. */
export function leftoversBeside(paths: string[]): string[] {
  const listings = new Map(
    [...new Set(paths.map((path) => dirname(path)))].map((folder) => [
      folder,
      namesIn(folder).filter((name) => name.includes('rootbound')),
    ]),
  );
  return paths.flatMap((path) =>
    (listings.get(dirname(path)) ?? [])
      .filter((name) => isLeftoverOf(name, path))
      .map((name) => join(dirname(path), name)),
  );
}
