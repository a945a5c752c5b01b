// A project's memory and prompt history, in a bundle.
import { statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { exists, namesIn } from '../../../system/files.ts';
import { startsWithFile } from '../../../system/tree.ts';
import { pathField, textField } from '../../shared/transcripts/fields.ts';
import {
  filesUnder,
  HISTORY,
  importHistory,
  packFolder,
  packHistory,
  placeFiles,
  readHistory,
} from '../../shared/transcripts/travel-files.ts';
import type { ImportOrder, PackedFile, ProjectScope, UnpackedFile } from '../../contract/travel.ts';
import { sessionsFolder } from './slug.ts';

const memoryFolder = (root: Root, project: string): string => join(sessionsFolder(root, project), 'memory');

const historyFile = (root: Root): string => join(claudeFolder(root), 'history.jsonl');

export function packProject(root: Root, { project, isOwn, ids, isNarrowed }: ProjectScope): PackedFile[] {
  const prompts = readHistory(historyFile(root)).filter(
    (line) =>
      isOwn(pathField(line.project) ?? '') && (!isNarrowed || ids.has(textField(line.sessionId) ?? '')),
  );
  return [...packFolder(memoryFolder(root, project), 'memory'), ...packHistory(prompts)];
}

const stemOf = (path: string): string => parse(path).name.replace(/\.carried(-\d+)?$/, '');

/** Whether a memory here, under this name or as a carried one, has all that the arriving one says. */
const isKnown = ({ path, to }: UnpackedFile & { to: string }): boolean =>
  namesIn(dirname(to))
    .filter((name) => stemOf(name) === stemOf(to))
    .map((name) => join(dirname(to), name))
    .some((other) => statSync(other, { throwIfNoEntry: false })?.isFile() && startsWithFile(other, path));

function addMemory(order: ImportOrder, files: UnpackedFile[]): void {
  const { draft } = order;
  const arriving = filesUnder(files, 'memory', memoryFolder(order.root, order.project)).filter(
    (file) => !isKnown(file),
  );
  // Those whose own names are free come first, so that none of them is taken for a clash.
  for (const file of arriving.toSorted((a, b) => Number(exists(a.to)) - Number(exists(b.to)))) {
    const { dir, ext } = parse(file.to);
    let to = file.to;
    for (let number = 1; draft.isTaken(to); number++)
      to = join(dir, `${stemOf(file.to)}.carried${number > 1 ? `-${number}` : ''}${ext}`);
    if (to !== file.to)
      draft.note(`Two memories clash, and both are kept: ${file.to} and ${parse(to).base} beside it.`);
    placeFiles(order, [{ ...file, to }]);
  }
}

export function addProject(
  order: ImportOrder,
  files: UnpackedFile[],
  folderHere: (old: string) => string | undefined,
): void {
  addMemory(order, files);
  const prompts = files
    .filter(({ name }) => name === HISTORY)
    .flatMap(({ path }) => readHistory(path))
    .flatMap((line) => {
      const [project, sessionId] = [folderHere(pathField(line.project) ?? ''), textField(line.sessionId)];
      return project === undefined
        ? []
        : [{ ...line, project, sessionId: sessionId && order.idHere(sessionId) }];
    });
  // Another clone on this machine may have the same prompts.
  importHistory(order, historyFile(order.root), prompts, ({ timestamp, display, project }) => [
    timestamp,
    display,
    order.isOwn(pathField(project) ?? ''),
  ]);
}
