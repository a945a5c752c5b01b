import { statSync, utimesSync } from 'node:fs';
import * as v from 'valibot';
import { exists } from '../system/files.ts';
import { plural } from '../system/text.ts';
import { moveTree } from './move-tree.ts';
import { absolutePath, defineWrite } from './write.ts';

/** `from` is in the staging folder, and `kept` is where an undo puts the file: the bundle may be gone by then. */
const file = v.object({
  from: absolutePath,
  to: absolutePath,
  kept: absolutePath,
  size: v.number(),
  modifiedMs: v.number(),
});

/** Puts files of a bundle at paths that are free. The last is the one that they belong to. */
export const addFiles = defineWrite('add-files', v.object({ files: v.array(file) }), {
  summary: ({ files }) =>
    `add ${files.at(-1)?.to}${files.length > 1 ? `, with ${plural(files.length - 1, 'more file')}` : ''}`,
  paths: ({ files }) => files.map(({ to }) => to),
  *apply({ files }, context) {
    for (const { from, to, modifiedMs } of files) {
      if (exists(from)) utimesSync(from, modifiedMs / 1000, modifiedMs / 1000);
      yield* moveTree(from, to, () => !exists(from) && exists(to), context);
    }
  },
  *undo({ files }, context) {
    // One that is still staged was never added, whatever has its name now.
    for (const { to, kept } of files.filter(({ from }) => !exists(from)).toReversed())
      yield* moveTree(to, kept, () => exists(kept) || !exists(to), context);
  },
  laterWork: ({ files }, check) =>
    files.find(({ from, to, size, modifiedMs }) => {
      const now =
        exists(from) || check.isWrittenLater(to) ? undefined : statSync(to, { throwIfNoEntry: false });
      return now && (now.size !== size || Math.abs(now.mtimeMs - modifiedMs) > 2000);
    })?.to,
});
