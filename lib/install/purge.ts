import { rmSync } from 'node:fs';
import { findProject, repositoryState } from '../checkout/project.ts';
import { exists } from '../paths/real.ts';
import { readRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';

/** The marks and code indexes of this root's projects. A copy of a root shares those with its original. */
function projectStates(root: Root, cwd: string): string[] {
  if (rootStanding(root).kind === 'copy') return [];
  const projects = [cwd, ...readRegistry(root).projects.map(({ path }) => path)]
    .filter(exists)
    .map(findProject);
  return projects.flatMap((project) =>
    project.kind === 'repository' ? repositoryState(project.commonDir) : [],
  );
}

/** Removes rootbound's state, and returns the folders. Transcripts are in none of them. */
export function purgeState(root: Root, cwd: string): string[] {
  const folders = [...new Set([...projectStates(root, cwd), statePath(root)])].filter(exists);
  for (const folder of folders) rmSync(folder, { recursive: true });
  return folders;
}
