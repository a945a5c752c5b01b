import { rmSync, statSync } from 'node:fs';
import { findProject } from '../checkout/project.ts';
import { indexedProjects } from '../code/index/projects.ts';
import { pruneIndex } from '../code/index/prune.ts';
import { indexFileOf } from '../code/tree.ts';
import { readRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import { isFolder } from '../system/files.ts';
import { describeSize } from '../system/limits.ts';
import { describeError } from '../system/refusal.ts';
import type { Upkeep } from './types.ts';

export const codeIndexUpkeep: Upkeep = {
  status({ root, project }) {
    const file = indexFileOf(root, project);
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats
      ? [{ topic: 'code index', level: 'ok', message: `${describeSize(stats.size)} in ${file}` }]
      : [];
  },
  prune({ root, dryRun, warn }) {
    // The projects' indexes lie outside a copy of a root, and are its original's to prune.
    if (rootStanding(root).kind === 'copy') return [];
    const noted = indexedProjects(root);
    const lost = noted.filter(({ path }) => path === undefined);
    if (!dryRun) for (const { folder } of lost) rmSync(folder, { recursive: true, force: true });
    const paths = [...noted, ...readRegistry(root).projects].flatMap(({ path }) =>
      path && isFolder(path) ? path : [],
    );
    const projects = new Map(paths.map(findProject).map((project) => [project.path, project]));
    const pruned = [...projects.values()].flatMap((project) => {
      try {
        const { checkouts, blobs, damaged } = pruneIndex(root, project, dryRun);
        return [
          { what: 'indexed checkout', count: checkouts },
          { what: 'indexed blob', count: blobs },
          { what: 'damaged index file', count: damaged },
        ];
      } catch (error) {
        warn?.(`The code index of ${project.path} was not pruned: ${describeError(error)}`);
        return [];
      }
    });
    return [{ what: 'indexed project', count: lost.length }, ...pruned];
  },
};
