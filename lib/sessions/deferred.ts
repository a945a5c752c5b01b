// Worktrees that were seen while a carry held the barrier. One may be removed before another hook runs in it,
// and then nothing else says which project its sessions belong to.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { findCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { parseLine } from '../formats/json.ts';
import { locate } from '../paths/location.ts';
import type { Registry } from '../store/registry.ts';
import { type Root, statePath } from '../store/root.ts';
import { makePrivateFolder, temporaryWriter, writeDurable } from '../system/durable.ts';
import { isFolder, namesIn } from '../system/files.ts';
import { LIMITS } from '../system/limits.ts';
import { readText } from '../system/read.ts';
import { absolutePath } from '../writes/write.ts';
import { addCheckout, rememberCheckout } from './entries.ts';

const schema = v.object({ version: v.literal(1), project: absolutePath, worktree: absolutePath });

export const deferredFolder = (root: Root): string => statePath(root, 'deferred');

export function deferWorktree(root: Root, folder: string): void {
  const checkout = findCheckout(folder);
  if (checkout?.kind !== 'linked') return;
  const text = JSON.stringify({ version: 1, project: repositoryOf(checkout).path, worktree: checkout.path });
  makePrivateFolder(deferredFolder(root));
  writeDurable(
    join(deferredFolder(root), createHash('sha256').update(text).digest('hex').slice(0, 32)),
    text,
  );
}

/** Adds the deferred worktrees to a registry in memory. Returns their files, to delete once that is written. */
export function addDeferred(registry: Registry, root: Root): string[] {
  const files = namesIn(deferredFolder(root))
    .filter((name) => temporaryWriter(name) === undefined)
    .map((name) => join(deferredFolder(root), name));
  for (const file of files) {
    const note = parseLine(readText(file, LIMITS.pointerFile) ?? '');
    if (!v.is(schema, note)) continue;
    const entry = isFolder(note.project)
      ? addCheckout(registry, note.project).entry
      : registry.projects.findLast((project) => project.path === note.project);
    if (entry) rememberCheckout(entry, locate(note.worktree, note.project));
  }
  return files;
}
