import { join } from 'node:path';
import { nativePath } from '../../../paths/windows.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';

const LONGEST = 200;

/** What the slugs of a folder and of everything under it start with. */
export const slugPrefix = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, '-').slice(0, LONGEST);

/** The name of the folder in which Claude Code keeps a real path's sessions. Different paths can share one. */
export function slugOf(folder: string): string {
  const path = nativePath(folder);
  if (path.length <= LONGEST) return slugPrefix(path);
  let hash = 0;
  for (let index = 0; index < path.length; index++) hash = (Math.imul(31, hash) + path.charCodeAt(index)) | 0;
  return `${slugPrefix(path)}-${Math.abs(hash).toString(36)}`;
}

export const projectsFolder = (root: Root): string => join(claudeFolder(root), 'projects');

export const slugFolder = (root: Root, path: string): string => join(projectsFolder(root), slugOf(path));
