// What a project has in a bundle besides its sessions: its memory, and the prompts that the up arrow recalls.
import { join } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { writeDurable } from '../../../system/durable.ts';
import { exists } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { sameContent } from '../../../system/tree.ts';
import { blocksOf } from '../../shared/transcripts/fields.ts';
import {
  filesUnder,
  HISTORY,
  packFolder,
  packHistory,
  placeFiles,
  readHistory,
} from '../../shared/transcripts/travel-files.ts';
import type { ImportOrder, PackedFile, ProjectScope, UnpackedFile } from '../../contract/travel.ts';
import { geminiStores, slugsIn } from './store.ts';

const PROMPTS = 'logs.json';

/** The memory folder also holds skills, which a bundle must not install. */
const isMemory = ({ name }: { name: string }): boolean => /^memory\/[^/]+\.md$/.test(name);

const promptsIn = (slugFolder: string): Line[] =>
  blocksOf(parseLine(`{"all":${readBytes(join(slugFolder, PROMPTS), LIMITS.dataFile)?.toString()}}`)?.all);

export function packShared(root: Root, { project, ids, isNarrowed }: ProjectScope): PackedFile[] {
  const slug = geminiStores(root)
    .flatMap((store) => slugsIn(store))
    .find(({ owner }) => owner === project);
  if (!slug) return [];
  const prompts = promptsIn(slug.folder).filter(({ sessionId }) => !isNarrowed || ids.has(String(sessionId)));
  const memory = isNarrowed ? [] : packFolder(join(slug.folder, 'memory'), 'memory').filter(isMemory);
  return [...memory, ...packHistory(prompts)];
}

function addMemory(order: ImportOrder, memory: UnpackedFile[], slugFolder: string): void {
  const placed = filesUnder(memory, 'memory', join(slugFolder, 'memory'));
  for (const { path, to } of placed)
    if (exists(to) && !sameContent(path, to))
      order.draft.note(`Left as it is: ${to}, which differs from the bundle's.`);
  placeFiles(order, placed);
}

/** The client writes this file whole, under no lock, so one that is here is not added to. */
function addPrompts(order: ImportOrder, history: UnpackedFile, slugFolder: string): void {
  const [to, arriving] = [join(slugFolder, PROMPTS), readHistory(history.path)];
  if (!exists(to)) {
    const path = order.keptFile();
    writeDurable(path, JSON.stringify(arriving, undefined, 2));
    return placeFiles(order, [{ ...history, path, to }]);
  }
  const known = new Set(promptsIn(slugFolder).map(({ message }) => message));
  if (arriving.some(({ message }) => !known.has(message)))
    order.draft.note(`Left as it is: the prompt history ${to}, which lacks some of the bundle's prompts.`);
}

/** Asking for `slugFolder` plans one if there is none. */
export function addShared(order: ImportOrder, files: UnpackedFile[], slugFolder: () => string): void {
  const [memory, history] = [files.filter(isMemory), files.find(({ name }) => name === HISTORY)];
  if (memory.length > 0) addMemory(order, memory, slugFolder());
  if (history) addPrompts(order, history, slugFolder());
}
