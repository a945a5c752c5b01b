import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import * as v from 'valibot';
import { repath } from '../paths/containment.ts';
import { exists } from '../system/files.ts';
import { unlessMissing } from '../system/refusal.ts';
import { isHalfWritten, removeTree, renameDurably, stageCopy, stagingName, walk } from './tree.ts';
import { absolutePath, defineWrite } from './write.ts';

/** Files that change when a checkout is only looked at. */
const CACHES = /(\.git|\/\.bare)\/(rootbound\/|(.+\/)?index$)/;

/** Whether deleting one file of a copy loses nothing: it is as it was copied, and the original still has it. */
function isSpare(path: string, copy: Stats, source: string, startedMs: number): boolean {
  const original = unlessMissing(() => lstatSync(source));
  if (!original) return false;
  if (copy.isSymbolicLink()) return original.isSymbolicLink() && readlinkSync(path) === readlinkSync(source);
  const same = copy.size === original.size && Math.abs(copy.mtimeMs - original.mtimeMs) < 2;
  return same || (copy.mtimeMs <= startedMs && original.mtimeMs > startedMs);
}

export const copy = defineWrite('copy', v.object({ from: absolutePath, to: absolutePath }), {
  summary: ({ from, to }) => `copy ${from} -> ${to}`,
  paths: ({ to }) => [to],
  async apply({ from, to }, context) {
    if (!exists(to)) renameDurably(await stageCopy(from, to, context.progress), to);
  },
  undo({ to }) {
    const partial = stagingName(to, 'partial');
    removeTree(partial);
    if (exists(to)) renameDurably(to, partial);
    removeTree(partial);
  },
  laterWork({ from, to }, check) {
    if (!exists(to)) return undefined;
    if (!exists(from)) return to;
    for (const [path, stats] of walk(to)) {
      if (!(stats.isFile() || stats.isSymbolicLink())) continue;
      if (CACHES.test(path) || isHalfWritten(path) || check.isWrittenLater(path)) continue;
      if (!isSpare(path, stats, repath(path, to, from), check.startedMs)) return path;
    }
    return undefined;
  },
});
