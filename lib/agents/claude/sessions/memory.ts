import { statSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { portablePath } from '../../../paths/windows.ts';
import { isFolder, namesIn } from '../../../system/files.ts';
import { sameContent } from '../../../system/tree.ts';
import type { Draft } from '../../../writes/draft.ts';
import { removeEmptyFolder } from '../../../writes/folder.ts';
import type { CarriedSession, CarryOrder } from '../../contract/sessions.ts';
import { sessionsInSlug } from './scan.ts';
import { projectsFolder, slugFolder, slugOf } from './slug.ts';

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

function merge(draft: Draft, from: string, to: string, keepOriginal: boolean): void {
  if (!draft.isTaken(to)) return draft.transfer(from, to, keepOriginal);
  // What is in the way may be another memory that is still on its way to the same place.
  if (isFolder(from) && !isFile(draft.sourceOf(to))) {
    for (const name of namesIn(from)) merge(draft, join(from, name), join(to, name), keepOriginal);
    return;
  }
  const { dir, name, ext } = parse(to);
  for (let number = 0, free = to; !sameContent(from, draft.sourceOf(free));) {
    free = join(dir, `${name}.carried${++number > 1 ? `-${number}` : ''}${ext}`);
    if (draft.isTaken(free)) continue;
    draft.note(`Two memories clash, and both are kept: ${to} and ${basename(free)} beside it.`);
    return draft.transfer(from, free, keepOriginal);
  }
}

/** Memory has no transcript to say whose it is. If a neighbour shares its slug, it is copied and not taken. */
export function carryMemory(order: CarryOrder, projectKeys: string[], carried: CarriedSession[]): void {
  const { root, shifts, draft } = order;
  const known = [...order.folders, ...projectKeys, ...carried.flatMap(({ before }) => before.cwd ?? [])];
  const taken = new Set(carried.map(({ before }) => before.transcript));
  const done = new Set<string>();
  const staying = new Set(projectKeys.filter((key) => !shiftOf(shifts, key)).map(slugOf));
  for (const path of new Set(known.map(portablePath))) {
    const shift = shiftOf(shifts, path);
    const [from, to] = [slugFolder(root, path), slugFolder(root, shiftedCwd(shifts, path))];
    if (!shift || from === to || done.has(from) || !isFolder(join(from, 'memory'))) continue;
    done.add(from);
    const shared =
      staying.has(basename(from)) ||
      sessionsInSlug(from).some(({ cwd, transcript }) => cwd !== undefined && !taken.has(transcript));
    merge(draft, join(from, 'memory'), join(to, 'memory'), shared || shift.mode !== 'move');
  }
}

/** Removes the slug folders that the moves leave empty. */
export function tidySlugFolders({ root, draft }: CarryOrder): void {
  const left = draft.writes.flatMap(({ kind, paths: [from = ''] }) =>
    kind === 'move' ? [dirname(from)] : [],
  );
  const projects = projectsFolder(root);
  const memories = left.filter(
    (folder) => basename(folder) === 'memory' && dirname(dirname(folder)) === projects,
  );
  const slugs = [...left, ...memories.map((folder) => dirname(folder))].filter(
    (folder) => dirname(folder) === projects,
  );
  for (const path of new Set([...memories, ...slugs]))
    draft.add(removeEmptyFolder({ path, mode: statSync(path).mode }));
}
