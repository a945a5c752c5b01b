import { dirname, join } from 'node:path';
import { portablePath } from '../../../paths/windows.ts';
import type { Root } from '../../../store/root.ts';
import type { MemoryStore } from '../../contract/relocation.ts';
import { projectKeys } from './project-entry.ts';
import { sessionsInSlug } from './scan.ts';
import { refiled, sessionsFolder, slugFolder } from './slug.ts';

export const memoryFolder = (root: Root, project: string): string =>
  join(sessionsFolder(root, project), 'memory');

export const memory: MemoryStore = {
  list: (root, paths) =>
    [...new Set([...paths, ...projectKeys(root)].map(portablePath))].flatMap((path) =>
      [...new Set([memoryFolder(root, path), join(slugFolder(root, path), 'memory')])].map((folder) => ({
        path,
        folder,
      })),
    ),
  folderFor: ({ root }, path, from) =>
    from === undefined ? memoryFolder(root, path) : refiled(root, from, path),
  sessionsBeside: (_, folder) => sessionsInSlug(dirname(folder)),
  // The client records the start of a call before the message that makes it.
  isFromModel: ({ type }) => type === 'assistant' || type === 'call-started',
};
