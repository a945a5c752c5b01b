// The root notes each project that has an index, because a client without hooks never enters it in the registry.
import { dirname, join } from 'node:path';
import { findProject } from '../../checkout/project.ts';
import { parseLine, refuseNewerVersion } from '../../formats/json.ts';
import type { Root } from '../../store/root.ts';
import { makePrivateFolder, writeAtomic } from '../../system/durable.ts';
import { isFolder, namesIn } from '../../system/files.ts';
import { LIMITS } from '../../system/limits.ts';
import { readBytes } from '../../system/read.ts';
import { indexedProjectsFolder, projectFolder, type Tree } from '../tree.ts';

const NOTE = 'project.json';

function notedPath(folder: string): string | undefined {
  const file = join(folder, NOTE);
  const { version, path } = parseLine(readBytes(file, LIMITS.configFile)?.toString() ?? '') ?? {};
  refuseNewerVersion(version, 1, file);
  return typeof path === 'string' ? path : undefined;
}

export function noteIndexedProject({ root, path: top }: Tree): void {
  const { path } = findProject(top);
  const file = join(projectFolder(root, path), NOTE);
  if (notedPath(dirname(file)) === path) return;
  makePrivateFolder(dirname(file));
  writeAtomic(file, `${JSON.stringify({ version: 1, path })}\n`);
}

/** The root's folder for each noted project, and the project's path if it is still there. */
export const indexedProjects = (root: Root): { folder: string; path: string | undefined }[] =>
  namesIn(indexedProjectsFolder(root)).map((name) => {
    const folder = join(indexedProjectsFolder(root), name);
    const path = notedPath(folder);
    return {
      folder,
      path: path && isFolder(path) && projectFolder(root, path) === folder ? path : undefined,
    };
  });
