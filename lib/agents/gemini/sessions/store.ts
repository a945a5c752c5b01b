// Each folder in which the client has started has a slug, such as `app` or `app-1`. Its files are in tmp/<slug>.
import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { isFolder, namesIn, realPath } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { pathField, recordField } from '../../shared/transcripts/fields.ts';
import { geminiFolder, geminiHome } from '../home.ts';

/** The file that says whose a slug is. No transcript does. */
export const MARKER = '.project_root';

export interface Slug {
  /** Its folder under `tmp`. */
  folder: string;
  owner: string;
  /** An older version named the folder by a hash of its owner, and gave it no marker. */
  isHashed: boolean;
}

/** The usual store, and the one that the client uses under the macOS sandbox. */
export const geminiStores = (root: Root): string[] => [
  ...new Set(
    [geminiFolder(root), join(geminiHome(root), '.cache', '.gemini')].filter(isFolder).map(realPath),
  ),
];

export const readMarker = (file: string): string | undefined =>
  readBytes(file, LIMITS.pointerFile)?.toString();

export const markersOf = (store: string, name: string): string[] =>
  ['tmp', 'history'].map((parent) => join(store, parent, name, MARKER));

export const projectsFile = (store: string): string => join(store, 'projects.json');

/** The client's index of slugs by path. Where a marker says otherwise, the marker decides. */
export const indexedSlugs = (store: string): Record<string, unknown> =>
  recordField(parseLine(readBytes(projectsFile(store), LIMITS.dataFile)?.toString() ?? '')?.projects);

/** A hashed folder is found only if its owner is among `candidates`. */
export function slugsIn(store: string, candidates: string[] = []): Slug[] {
  const folders = namesIn(join(store, 'tmp')).map((name) => join(store, 'tmp', name));
  const marked = folders.flatMap((folder) => {
    const owner = pathField(readMarker(join(folder, MARKER))?.trim());
    return owner === undefined ? [] : [{ folder, owner, isHashed: false }];
  });
  if (!folders.some((folder) => basename(folder).length === 64)) return marked;
  // The client copies a hashed folder to its owner's slug, and leaves it behind.
  const hashed = [...new Set(candidates)]
    .filter((path) => !marked.some(({ owner }) => owner === path))
    .map((owner) => ({
      folder: join(store, 'tmp', createHash('sha256').update(owner).digest('hex')),
      owner,
      isHashed: true,
    }));
  return [...marked, ...hashed.filter(({ folder }) => folders.includes(folder))];
}

/** The slug's folder that holds a session's transcript. */
export const slugFolderOf = (transcript: string): string => dirname(dirname(transcript));

/** What a session has in its slug's folder besides its transcript. */
export const belongingsOf = (id: string): Record<'subagents' | 'plans' | 'outputs' | 'log', string> => ({
  subagents: `chats/${id}`,
  plans: id,
  outputs: `tool-outputs/session-${id}`,
  log: `logs/session-${id}.jsonl`,
});
