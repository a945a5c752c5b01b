// What belongs to the project that is exported.
import { dirname, relative } from 'node:path';
import type { Session } from '../../agents/contract/sessions.ts';
import { checkoutAt, findCheckout } from '../../checkout/checkout.ts';
import { gitText, placeAt } from '../../checkout/git.ts';
import type { Project } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { ownFolderTest } from '../../sessions/own-folders.ts';
import type { Registry } from '../../store/registry.ts';
import type { Root } from '../../store/root.ts';
import { exists } from '../../system/files.ts';

export interface ExportScope {
  project: string;
  /** Whether a folder is in one of the project's checkouts, and in no other repository there. */
  isOwn: (folder: string) => boolean;
  /** The sessions of one agent that are exported. */
  sessions: Session[];
  /** Whether the user has named them. */
  isByName: boolean;
  sinceMs: number;
}

/** A repository that lay under the project, and has been deleted, is known only to the registry. */
export function belongsTo(project: Project, folders: string[], registry: Registry): ExportScope['isOwn'] {
  const isOwn = ownFolderTest(project, folders);
  const gone = registry.projects
    .filter(({ path, id }) => id !== undefined && !folders.some((folder) => contains(path, folder)))
    .flatMap(({ path }) => (isOwn(path) && !exists(path) ? [path] : []));
  return (folder) => isOwn(folder) && !gone.some((path) => contains(path, folder));
}

/** Those of the files that git would not send: ignored ones, and those outside the project. */
export function privateFiles(root: Root, project: Project, folders: string[], files: string[]): Set<string> {
  const [hidden, isOwn] = [new Set<string>(), ownFolderTest(project, folders)];
  const asked = new Map<string, [path: string, file: string][]>();
  const innermostFirst = folders.toSorted((a, b) => b.length - a.length);
  for (const file of new Set(files)) {
    const own = innermostFirst.find((folder) => contains(folder, file));
    if (own === undefined || !isOwn(dirname(file))) hidden.add(file);
    else if (project.kind === 'repository') {
      // A submodule has rules of its own. A removed worktree had the main checkout's, as far as can be told.
      const top = checkoutAt(own) && findCheckout(dirname(file))?.path;
      const paths = asked.get(top ?? project.path) ?? [];
      paths.push([`./${relative(top ?? own, file)}`, file]);
      asked.set(top ?? project.path, paths);
    }
  }
  for (const [checkout, paths] of asked) {
    const args = ['check-ignore', '--stdin', '-z', '--verbose', '--non-matching'];
    const options = { input: paths.map(([path]) => `${path}\0`).join(''), accept: [1, 128] };
    const fields = gitText(placeAt(root, checkout), args, options).split('\0');
    // Four fields for each path, of which the third is the rule. One that git did not get to counts as ignored.
    for (const [index, [, file]] of paths.entries())
      if (fields[4 * index + 3] === undefined || /^[^!]/.test(fields[4 * index + 2] ?? '')) hidden.add(file);
  }
  return hidden;
}
