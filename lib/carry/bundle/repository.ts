// What a bundle records of a repository, and what it cannot take along.
import { gitText, placeAt } from '../../checkout/git.ts';
import { branchOf, listCheckouts, type Project } from '../../checkout/project.ts';
import { type Link, parseLink } from '../../commits/links.ts';
import { NOTES_REF, readNotes } from '../../commits/notes.ts';
import type { Root } from '../../store/root.ts';

const linesOf = (root: Root, folder: string, args: string[]): string[] =>
  gitText(placeAt(root, folder), args).split('\n').filter(Boolean);

/** The checkouts that are there, with their branches. */
export const checkoutsOf = (project: Project): { path: string; branch: string | null }[] =>
  (project.kind === 'folder' ? [] : listCheckouts(project)).map((checkout) => ({
    path: checkout.path,
    branch: branchOf(checkout) ?? null,
  }));

/** None where they say nothing: in a plain folder, an empty repository or a shallow clone. */
export function rootCommits(root: Root, project: Project): string[] {
  if (project.kind === 'folder') return [];
  if (linesOf(root, project.path, ['rev-parse', '--is-shallow-repository'])[0] === 'true') return [];
  return linesOf(root, project.path, [
    'rev-list',
    '--max-parents=0',
    '--ignore-missing',
    '--branches',
    '--remotes',
    'HEAD',
    '--',
  ]);
}

export function commitLinks(root: Root, project: Project): (Link & { commit: string })[] {
  if (project.kind === 'folder') return [];
  const commits = linesOf(root, project.path, ['notes', '--ref', NOTES_REF, 'list']).map((line) =>
    line.slice(line.indexOf(' ') + 1),
  );
  return [...readNotes(placeAt(root, project.path), commits).notes].flatMap(([commit, note]) =>
    note
      .split('\n')
      .flatMap((line) => parseLink(line) ?? [])
      .map((link) => ({ commit, ...link })),
  );
}

/** Code travels by git, so this names each checkout with work that a clone would not have. */
export function describeUnsentWork(root: Root, project: Project): string[] {
  return checkoutsOf(project).flatMap(({ path, branch }) => {
    const has = (...args: string[]): boolean => linesOf(root, path, args).length > 0;
    const unsent = [
      ...(has('status', '--porcelain') ? ['not committed'] : []),
      ...(has('rev-list', '-1', '--ignore-missing', 'HEAD', '--not', '--remotes', '--')
        ? ['not pushed']
        : []),
    ];
    const name = branch === null ? path : `${path} (${branch})`;
    return unsent.length > 0
      ? [`${name} has work that is ${unsent.join(' and ')}. A bundle holds no code.`]
      : [];
  });
}
