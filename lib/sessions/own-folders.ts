import { checkoutHolding, findCheckout } from '../checkout/checkout.ts';
import type { Project } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';

/** Tells whether a folder is in one of a project's `folders`, and in no other repository that lies there. */
export function ownFolderTest(project: Project, folders: string[]): (cwd: string) => boolean {
  const isInside = (path: string): boolean => folders.some((folder) => contains(folder, path));
  function isOwn(cwd: string): boolean {
    if (!isInside(cwd)) return false;
    const holder = findCheckout(cwd);
    // A removed worktree may have lain inside some other repository.
    if (!holder || !isInside(holder.path)) return true;
    return project.kind === 'repository' && checkoutHolding(project.commonDir, cwd) !== undefined;
  }
  const verdicts = new Map<string, boolean>();
  return (cwd) => verdicts.get(cwd) ?? verdicts.set(cwd, isOwn(cwd)).get(cwd) === true;
}
