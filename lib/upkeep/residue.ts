import { describeResidue, findResidue } from '../carry/residue.ts';
import { findProject, listCheckouts } from '../checkout/project.ts';
import { repath } from '../paths/containment.ts';
import { formerShifts } from '../store/registry-format.ts';
import { readRegistry } from '../store/registry.ts';
import { exists, isFolder } from '../system/files.ts';
import type { Finding, Upkeep } from './types.ts';

/** An old path that is there, as the original of a copy or as a symlink, still leads somewhere. */
export const residueUpkeep: Upkeep = {
  status({ root, project, all }) {
    const registry = readRegistry(root);
    const folders = all ? registry.projects.map(({ path }) => path).filter(isFolder) : [project.path];
    const carried = [...new Set(folders)].flatMap((to) =>
      formerShifts(registry, to)
        .map((shift) => ({ ...shift, from: repath(to, shift.to, shift.from), to }))
        .filter(({ from }) => !exists(from)),
    );
    if (carried.length === 0) return [];
    const projects = [...new Set(carried.map(({ to }) => to))].map(findProject);
    const residue = findResidue({
      root,
      shifts: carried,
      checkouts: projects.flatMap((each) => [
        each.path,
        ...(each.kind === 'repository' ? listCheckouts(each).map(({ path }) => path) : []),
      ]),
      gitFolders: projects.flatMap((each) => (each.kind === 'repository' ? [each.commonDir] : [])),
    });
    return residue.map((place): Finding => {
      const heir = carried.find(({ from }) => from === place.oldPath)?.to;
      return {
        topic: 'residue',
        level: 'note',
        message: `${describeResidue(place)} That folder is now ${heir}.`,
      };
    });
  },
};
