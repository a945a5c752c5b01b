import { join } from 'node:path';
import { type Mark, newMark, readMark, type Standing, standingOf, writeMark } from '../paths/mark.ts';
import { findProject, type Project, repositoryState } from './project.ts';

export const projectMarkFile = (commonDir: string): string =>
  join(repositoryState(commonDir), 'published.json');

function markAt(folder: string): Mark | undefined {
  const project = findProject(folder);
  return project.kind === 'repository' && project.path === folder
    ? readMark(projectMarkFile(project.commonDir))
    : undefined;
}

/** A plain folder is never marked, because rootbound puts no file among a user's own. */
export const projectStanding = (project: Project): Standing => standingOf(project.path, markAt);

/** Marks a repository that has no mark. One that names another path stays, as the evidence for a carry. */
export function publishProject(project: Project): Standing {
  const standing = projectStanding(project);
  if (project.kind === 'folder' || (standing.kind !== 'unmarked' && standing.kind !== 'live'))
    return standing;
  const known = standing.kind === 'live' ? standing.mark : undefined;
  const mark = newMark(project.path, known?.id);
  // Device numbers can change with a reboot.
  if (mark.device !== known?.device || mark.inode !== known.inode)
    writeMark(projectMarkFile(project.commonDir), mark);
  return { kind: 'live', mark };
}
