import { basename, dirname, join } from 'node:path';
import { nativePath } from '../../../paths/windows.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { exists, realPath } from '../../../system/files.ts';

const LONGEST = 200;

/** What the slugs of a folder and of everything under it start with. */
export const slugPrefix = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, '-').slice(0, LONGEST);

/** On macOS the client writes a path in NFC, whatever its form on disk. */
export const clientSpelling = (path: string): string =>
  process.platform === 'darwin' ? path.normalize() : path;

/** A path's NFC form, unless that is the path itself or some other folder. */
export function otherSpelling(path: string): string[] {
  const composed = path.normalize();
  return composed === path || (exists(composed) && realPath(composed) !== path) ? [] : [composed];
}

/** The name of the folder in which Claude Code keeps a real path's sessions. Different paths can share one. */
export function slugOf(folder: string): string {
  const path = clientSpelling(nativePath(folder));
  if (path.length <= LONGEST) return slugPrefix(path);
  let hash = 0;
  for (let index = 0; index < path.length; index++) hash = (Math.imul(31, hash) + path.charCodeAt(index)) | 0;
  return `${slugPrefix(path)}-${Math.abs(hash).toString(36)}`;
}

export const projectsFolder = (root: Root): string => join(claudeFolder(root), 'projects');

export const slugFolder = (root: Root, path: string): string => join(projectsFolder(root), slugOf(path));

/** The name that takes the place of every slug. The client honours it only together with CLAUDE_CONFIG_DIR. */
export const chosenName = ({ env }: Root): string | undefined =>
  (env.CLAUDE_CONFIG_DIR && env.CLAUDE_CODE_PROJECT_DIR_NAME) || undefined;

/** Whether a folder of `projects` has such a name. A slug starts with its path's slash, or its drive. */
export const isChosenName = (name: string): boolean => !/^([a-z]-)?-/i.test(name);

/** Where the client, started as rootbound was, looks for a path's sessions. */
export const sessionsFolder = (root: Root, path: string): string =>
  join(projectsFolder(root), chosenName(root) ?? slugOf(path));

/** Where a transcript belongs once its session runs in `cwd`. A folder with a chosen name serves every path. */
export function refiled(root: Root, transcript: string, cwd: string): string {
  const filedUnder = basename(dirname(transcript));
  return isChosenName(filedUnder) || filedUnder === chosenName(root)
    ? transcript
    : join(slugFolder(root, cwd), basename(transcript));
}
