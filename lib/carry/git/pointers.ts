// Mends git's links by writing them. `git worktree repair` misses nested worktrees and their submodules, and
// in a copy it rewires the original.
import { basename, dirname, join, resolve } from 'node:path';
import { gitText, placeAt } from '../../checkout/git.ts';
import { commonDirOf, readBackPointer, readGitFile, readGitPointer } from '../../checkout/pointers.ts';
import { repositoryState } from '../../checkout/project.ts';
import { shifted, shiftOf } from '../../paths/shift.ts';
import type { Root } from '../../store/root.ts';
import { exists, isFolder, namesIn, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { Draft } from '../../writes/draft.ts';
import { move } from '../../writes/move.ts';
import { replace } from '../../writes/replace.ts';
import { backPointerOf, type Link, pointerOf, repoint, settingOf } from '../steps/project/links.ts';
import type { Tree } from '../steps/project/tree.ts';

function submoduleGitDirs(tree: Tree, folder: string): string[] {
  return namesIn(tree.present(folder)).flatMap((name) => {
    const child = join(folder, name);
    return exists(tree.present(join(child, 'HEAD'))) ? [child] : submoduleGitDirs(tree, child);
  });
}

/** Every link in the tree and, where it is moved, the links that lead back into it from outside. */
function collectLinks(tree: Tree): Link[] {
  const links: Link[] = [];
  const seen = new Set<string>();
  const follow = (link: Link | undefined, visit: (target: string) => void): void => {
    if (!link || seen.has(link.file + link.passage)) return;
    seen.add(link.file + link.passage);
    links.push(link);
    const ends = [link.file, link.target].map((path) => shiftOf(tree.shifts, path)?.mode);
    if (ends[1] !== undefined || ends[0] === 'move') visit(link.target);
  };
  const visitCheckout = (folder: string): void => follow(pointerOf(tree, folder), visitGitDir);
  function visitGitDir(gitDir: string): void {
    if (seen.has(gitDir)) return;
    seen.add(gitDir);
    follow(backPointerOf(tree, gitDir), (target) => visitCheckout(dirname(target)));
    follow(settingOf(tree, gitDir, 'worktree'), visitCheckout);
    follow(settingOf(tree, gitDir, 'hooksPath'), () => {});
    const worktrees = namesIn(tree.present(join(gitDir, 'worktrees'))).map((name) =>
      join(gitDir, 'worktrees', name),
    );
    for (const inner of [...worktrees, ...submoduleGitDirs(tree, join(gitDir, 'modules'))])
      visitGitDir(inner);
  }
  for (const folder of tree.gitFolders) {
    const dotGit = join(folder, '.git');
    if (!exists(tree.present(dotGit))) visitGitDir(folder);
    else if (isFolder(tree.present(dotGit))) visitGitDir(dotGit);
    else visitCheckout(folder);
  }
  return links;
}

/** A copy must not list the original's worktrees. Their entries may hold a submodule's objects, so they are kept aside. */
function dropEntry(tree: Tree, draft: Draft, gitDir: string): void {
  const from = shifted(tree.shifts, gitDir);
  const to = join(repositoryState(dirname(dirname(from))), 'dropped-worktrees', basename(from));
  let free = to;
  for (let number = 2; exists(free) || exists(tree.former(free)); number++) free = `${to}-${number}`;
  draft.ensureFolder(dirname(free));
  draft.add(move({ from, to: free }));
}

/** Whether a worktree outside a copy was added to the copy itself. One that is out of reach cannot say. */
function isOwnWorktree(tree: Tree, { file, target }: Link): boolean {
  if (tree.pending) return false;
  if (!exists(target)) return !exists(file);
  const gitDir = realPath(resolve(dirname(target), readGitPointer(dirname(target)) ?? '.git'));
  // The copy may have been moved since.
  const moves = tree.shifts.filter(({ mode }) => mode === 'move');
  return shifted(moves, gitDir) === tree.present(dirname(file));
}

/** The copy of a linked worktree becomes a worktree of its own, detached, since a branch has one checkout. */
function adopt(root: Root, tree: Tree, draft: Draft, link: Link): void {
  const [original, copy] = [dirname(link.file), dirname(shifted(tree.shifts, link.file))];
  const back = backPointerOf(tree, link.target);
  const head = readGitFile(join(link.target, 'HEAD')) ?? '';
  if (!back || exists(join(link.target, 'modules')) || exists(join(link.target, 'reftable'))) {
    const reason = `a copy of ${original} would still commit into ${commonDirOf(link.target)}`;
    if (tree.pending)
      throw new Refusal(`Cannot copy: ${reason}. Copy the whole repository, or use \`git worktree add\`.`);
    return draft.note(`Left alone: ${copy}, though ${reason}.`);
  }
  if (readBackPointer(link.target) !== original) return draft.add(...repoint(tree, link, link.target));
  const base = join(dirname(link.target), basename(copy).replace(/[^\w-]/g, '-'));
  let gitDir = base;
  for (let number = 1; draft.isTaken(gitDir); number++) gitDir = `${base}${number}`;
  const commit = gitText(placeAt(root, link.target), ['--git-dir=.', 'rev-parse', '--verify', 'HEAD']);
  draft.transfer(link.target, gitDir, true);
  draft.add(replace({ file: join(gitDir, 'gitdir'), before: back.passage, after: join(copy, '.git') }));
  if (head !== commit) draft.add(replace({ file: join(gitDir, 'HEAD'), before: head, after: commit }));
  draft.add(...repoint(tree, link, gitDir));
  draft.note(`${copy} is a worktree of its own, detached at ${commit.slice(0, 12)}.`);
}

export function carryPointers(root: Root, tree: Tree, draft: Draft): void {
  const dropped: string[] = [];
  for (const link of collectLinks(tree)) {
    const [inside, leadsInside] = [shiftOf(tree.shifts, link.file), shiftOf(tree.shifts, link.target)];
    const wanted = shifted(tree.shifts, link.target);
    if (!inside) {
      // The old path may since have gone to another repository, whose link this then is.
      const isTaken = !tree.pending && exists(link.target) && realPath(link.target) !== wanted;
      if (leadsInside?.mode === 'move' && !isTaken) draft.add(...repoint(tree, link, wanted));
    } else if (leadsInside || inside.mode === 'move') {
      draft.add(...repoint(tree, link, wanted));
    } else if (basename(link.file) === '.git') {
      if (exists(link.target)) adopt(root, tree, draft, link);
    } else if (basename(link.file) === 'gitdir' && !isOwnWorktree(tree, link)) {
      if (inside.mode === 'copy') dropped.push(dirname(link.file));
      else
        draft.note(
          `Left alone: the worktree ${dirname(link.target)}, which may be the original's. If that is gone, run \`git worktree repair\` in ${inside.to}.`,
        );
    }
  }
  for (const gitDir of dropped) dropEntry(tree, draft, gitDir);
}
