import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readFirstLine, withOpenFile } from '../formats/json-lines.ts';
import { type Root, statePath } from '../store/root.ts';
import { namesIn } from '../system/files.ts';
import { unlessMissing } from '../system/refusal.ts';

export const journalsFolder = (root: Root): string => statePath(root, 'carries');

/** Oldest first: each name starts with a running number. */
export const journalNames = (root: Root): string[] =>
  namesIn(journalsFolder(root))
    .filter((name) => /^\d+-[\w-]+\.jsonl$/.test(name))
    .sort();

/** Changes whenever any carry or undo makes progress. */
export const journalsStamp = (root: Root): string =>
  journalNames(root)
    .map(
      (name) => `${name} ${statSync(join(journalsFolder(root), name), { throwIfNoEntry: false })?.mtimeMs}`,
    )
    .join();

/** Reads no more than each journal's progress line. */
export const isAnyUnfinished = (root: Root): boolean =>
  journalNames(root).some((name) =>
    /"(applying|undoing)"/.test(
      unlessMissing(() => withOpenFile(join(journalsFolder(root), name), readFirstLine)) ?? '',
    ),
  );
