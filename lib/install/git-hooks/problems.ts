// What keeps the installed hooks from working, each with the command that mends it.
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gitText, placeAt } from '../../checkout/git.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import { listCheckouts, type Repository } from '../../checkout/project.ts';
import { NOTES_REF } from '../../commits/notes.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { exists } from '../../system/files.ts';
import { pause } from '../../system/process.ts';
import { shellCommand, shellWord } from '../../system/text.ts';
import { isExecutable } from '../launchers.ts';
import { canHoldBlock, GIT_HOOKS, hasBlock, holdsOnlyBlock, ownLines } from './block.ts';
import { DISPATCHER_BY_GIT } from './calls.ts';
import { redirectFolder } from './folders.ts';
import { missingHuskyHelper } from './husky-8.ts';
import { sharedFiles } from './husky.ts';
import { findLayout, type Layout, MANAGER_SIGNS, ownHooksFolder } from './layout.ts';
import { isLfsHook, LFS_HOOKS } from './lfs.ts';
import {
  COPY_NOTES,
  hooksWithoutLine,
  type ManualLayout,
  pastedFiles,
  pastedHooks,
  pastedText,
  PRE_COMMIT_INSTALL,
} from './manual.ts';
import { callsOldDispatcher } from './migrate-from-0.1.ts';
import { ALL_HOOKS } from './redirect.ts';

interface HookProblem {
  level: 'note' | 'problem';
  message: string;
  next: string;
}

const problem = (message: string, next: string): HookProblem => ({ level: 'problem', message, next });

/** Asks git itself where it would look, since any config file can have a say. */
const activeFolder = (root: Root, checkout: string): string =>
  resolve(checkout, gitText(placeAt(root, checkout), ['rev-parse', '--git-path', 'hooks']));

function hasEveryBlock(folder: string): boolean {
  // husky's generated hooks call the tracked ones, a folder further up.
  const isShared = (hook: string): boolean => exists(join(folder, 'h')) && hasBlock(join(folder, '..', hook));
  return GIT_HOOKS.every(
    (hook) => isExecutable(join(folder, hook)) && (hasBlock(join(folder, hook)) || isShared(hook)),
  );
}

/** Whether the hook manager is set to run the lines that were added. */
function managerProblems(root: Root, { owner, folder }: ManualLayout, checkout: string): HookProblem[] {
  const isInstalled = (file: string): boolean =>
    isExecutable(file) && (owner === 'user' || MANAGER_SIGNS[owner].test(readGitFile(file) ?? ''));
  const idle = pastedHooks(owner).filter((hook) => !isInstalled(join(folder, hook)));
  const inCheckout = (command: string): string => `(cd ${shellWord(checkout)} && ${command})`;
  const install = {
    lefthook: inCheckout(
      `${exists(join(checkout, 'node_modules/.bin/lefthook')) ? 'npx ' : ''}lefthook install`,
    ),
    'pre-commit': inCheckout(PRE_COMMIT_INSTALL),
    user: shellCommand(['chmod', '+x', ...idle.map((hook) => join(folder, hook))]),
  }[owner];
  if (idle.length > 0)
    return [problem(`git would not run rootbound's lines for ${idle.join(', ')}.`, install)];
  if (owner !== 'pre-commit') return [];
  const copied = gitText(placeAt(root, checkout), ['config', '--get-all', 'notes.rewriteRef'], {
    accept: [1],
  });
  return copied.split('\n').some((ref) => ref === NOTES_REF || ref === 'refs/notes/*')
    ? []
    : [problem('Under pre-commit, an amend or a rebase would lose its links.', inCheckout(COPY_NOTES))];
}

function pastedLineProblems(root: Root, layout: ManualLayout, checkout: string): HookProblem[] {
  const missing = hooksWithoutLine(layout, checkout);
  if (missing.length === 0) return managerProblems(root, layout, checkout);
  const next = suggest(root, 'init', '-C', checkout);
  if (/rootbound\S* classify --staged/.test(pastedText(layout, checkout))) {
    return [{ level: 'note', message: `Commits in ${checkout} are checked, but not linked.`, next }];
  }
  const which = missing.length < pastedHooks(layout.owner).length ? ` for ${missing.join(', ')}` : '';
  return [
    problem(
      `The git hooks do not call rootbound in ${checkout}${which}. init adds or prints the lines.`,
      next,
    ),
  ];
}

/** Hooks of the user's that rootbound's folder does not pass on, and other tools' that have taken the place of one. */
function redirectProblems(active: string, users: string, init: string): HookProblem[] {
  return ALL_HOOKS.flatMap((hook) => {
    const [file, usersFile] = [join(active, hook), join(users, hook)];
    if (!canHoldBlock(file)) {
      const move = shellCommand(['mv', '-i', '--', file, usersFile]);
      const message = `Another tool has replaced ${file}. Its hook belongs in ${users}.`;
      return [problem(message, `mkdir -p ${shellWord(users)} && ${move} && ${init}`)];
    }
    const isPassedOn = hasBlock(file) && (!isLfsHook(ownLines(file)) || isLfsHook(ownLines(usersFile)));
    return isExecutable(usersFile) && !isPassedOn
      ? [problem(`${usersFile} is not run as it should be.`, init)]
      : [];
  });
}

/** LFS that came after `init` found rootbound's hooks in its way. */
function lfsProblems(root: Root, { path }: Repository, layout: Layout): HookProblem[] {
  if (layout.kind !== 'plain' && layout.kind !== 'redirect') return [];
  const files = LFS_HOOKS.map((hook) => join(layout.folder, hook));
  const missing = files.filter((file) => !isLfsHook(ownLines(file)));
  // A hook of the user's own is in LFS's way with or without rootbound.
  if (missing.length === 0 || missing.some((file) => exists(file) && !holdsOnlyBlock(file))) return [];
  if (layout.kind === 'plain' && missing.length === files.length) return [];
  const args = ['config', '--name-only', '--get-regexp', '^(lfs.repositoryformatversion|filter.lfs.clean)$'];
  if (new Set(gitText(placeAt(root, path), args, { accept: [1] }).split('\n')).size < 2) return [];
  const force = layout.kind === 'plain' ? ['--force'] : [];
  const update = shellCommand([
    'git',
    '-C',
    path,
    '-c',
    `core.hooksPath=${layout.folder}`,
    'lfs',
    'update',
    ...force,
  ]);
  const message = `Git LFS could not install its hooks in ${path}, because rootbound's were there.`;
  return [problem(message, `${update} && ${suggest(root, 'init', '-C', path)}`)];
}

/** git holds a ref's lock for a moment only. */
const LOCK_PATIENCE_MS = 300;

function lockProblems({ commonDir }: Repository): HookProblem[] {
  const lock = join(commonDir, `${NOTES_REF}.lock`);
  const madeAt = (): number | undefined => statSync(lock, { throwIfNoEntry: false })?.ctimeMs;
  const before = madeAt();
  if (before === undefined) return [];
  pause(LOCK_PATIENCE_MS);
  const message = `No commit gets a link, because a git that was killed has left ${lock} behind.`;
  return madeAt() === before ? [problem(message, shellCommand(['rm', '--', lock]))] : [];
}

/** The user's own files whose lines call the dispatcher where release 0.1.0 kept it. */
export function oldLineProblems(root: Root, layout: Layout, checkout: string): HookProblem[] {
  const shared =
    layout.kind === 'husky' ? sharedFiles(checkout, layout.generated).map(([, file]) => file) : [];
  const files = (layout.kind === 'manual' ? pastedFiles(layout, checkout) : shared).filter(
    callsOldDispatcher,
  );
  if (files.length === 0) return [];
  const message =
    `rootbound's lines in ${files.join(', ')} call .git/rootbound/git-hook, where a sandboxed command can write, ` +
    `and where rootbound keeps no script any more. Replace them with lines that call ${DISPATCHER_BY_GIT}.`;
  return [
    problem(message, suggest(root, 'init', ...(layout.kind === 'husky' ? ['--shared'] : []), '-C', checkout)),
  ];
}

export function findHookProblems(
  root: Root,
  repository: Repository,
): { layout: Layout; problems: HookProblem[] } {
  const layout = findLayout(root, repository);
  const checkouts = listCheckouts(repository);
  const all = checkouts.map(({ path }) => path);
  const init = suggest(root, 'init', '-C', repository.path);
  const inCheckouts = checkouts.flatMap((checkout) => {
    const { path } = checkout;
    const [active, own] = [activeFolder(root, path), ownHooksFolder(root, checkout)];
    if (layout.kind === 'manual' && own === undefined) return pastedLineProblems(root, layout, path);
    const users = own ?? (layout.kind === 'redirect' ? resolve(path, layout.setting) : layout.folder);
    const found =
      active === redirectFolder(root, repository.commonDir) ? redirectProblems(active, users, init) : [];
    if (found.length > 0) return found;
    const lacksHelper =
      layout.kind === 'redirect' && missingHuskyHelper(path, layout.setting, all) !== undefined;
    return hasEveryBlock(active) && !lacksHelper
      ? []
      : [problem(`The git hooks would not run in ${path}.`, init)];
  });
  const problems = [
    ...all.flatMap((checkout) => oldLineProblems(root, layout, checkout)),
    ...inCheckouts,
    ...lfsProblems(root, repository, layout),
    ...lockProblems(repository),
  ];
  // Checkouts share most of their hooks, and so their problems.
  return {
    layout,
    problems: problems.filter(
      (each, index) => problems.findIndex(({ message }) => message === each.message) === index,
    ),
  };
}
