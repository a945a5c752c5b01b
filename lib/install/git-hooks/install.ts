import { dirname, join } from 'node:path';
import { type Checkout, findCheckout, impersonatedBy } from '../../checkout/checkout.ts';
import { findProject, type Repository, repositoryOf } from '../../checkout/project.ts';
import { registerCheckout } from '../../sessions/register.ts';
import { readRegistry } from '../../store/registry.ts';
import { rootStanding } from '../../store/root-mark.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { attempt, type InitRun, type InstallReport, type InstallStep } from '../steps.ts';
import { hasBlock, readScript } from './block.ts';
import { dispatcherScript } from './dispatcher.ts';
import { dispatcherFile } from './folders.ts';
import { sharedFiles, shareWithTeam } from './husky.ts';
import { joinHooks } from './join.ts';
import { findLayout, type Layout } from './layout.ts';
import { leaveHooks } from './leave.ts';
import { hooksWithoutLine, linesToAdd } from './manual.ts';
import { callsOldDispatcher } from './migrate-from-0.1.ts';
import { findHookProblems, oldLineProblems } from './problems.ts';
import { type HooksRecord, readRecord } from './record.ts';

const stepFor = (root: Root, { commonDir }: Repository, layout: Layout, changed: boolean): InstallStep =>
  layout.kind === 'manual'
    ? { what: 'git hook script', path: dispatcherFile(root, commonDir), changed }
    : { what: 'git hooks', path: layout.folder, changed };

function joinRepository({ root, report }: InitRun, checkout: Checkout, record: HooksRecord): InstallStep[] {
  // `uninstall` finds repositories through the registry, which follows them when they are carried.
  const warning = registerCheckout(root, checkout.path);
  if (warning) report.notes.push(warning);
  const { layout, changed, notes } = joinHooks(root, repositoryOf(checkout), record);
  report.notes.push(...notes);
  return [stepFor(root, repositoryOf(checkout), layout, changed)];
}

function foreseeJoining(root: Root, repository: Repository, layout: Layout): InstallStep[] {
  const changed =
    readRecord(repository.commonDir)?.root !== root.path ||
    readScript(dispatcherFile(root, repository.commonDir)) !== dispatcherScript(root.path) ||
    (layout.kind !== 'manual' &&
      findHookProblems(root, repository).problems.some(({ level }) => level === 'problem'));
  return [stepFor(root, repository, layout, changed)];
}

function install(run: InitRun, checkout: Checkout, shared: boolean): InstallStep[] {
  const { root, dryRun, report } = run;
  const original = impersonatedBy(checkout);
  if (original !== undefined) {
    throw new Refusal(
      `${checkout.path} is a copy of the worktree ${original}, so its git hooks are the original's.`,
      suggest(root, 'carry', '-C', checkout.path),
    );
  }
  const repository = repositoryOf(checkout);
  const found = findLayout(root, repository);
  if (shared && (found.kind !== 'husky' || checkout.kind === 'bare')) {
    throw new Refusal(
      `--shared writes husky's tracked files, but git does not run husky 9 in ${checkout.path}.`,
      suggest(root, 'init', '-C', checkout.path),
    );
  }
  const record = { root: root.path, shared: shared || readRecord(repository.commonDir)?.shared === true };
  const steps = dryRun ? foreseeJoining(root, repository, found) : joinRepository(run, checkout, record);
  if (shared && found.kind === 'husky') {
    const changed = dryRun
      ? sharedFiles(checkout.path, found.generated).some(
          ([, file]) => !hasBlock(file) || callsOldDispatcher(file),
        )
      : shareWithTeam(checkout.path, found.generated);
    steps.push({ what: 'shared git hooks', path: join(checkout.path, dirname(found.generated)), changed });
  }
  const layout = findLayout(root, repository);
  const outdated = shared ? [] : oldLineProblems(root, layout, checkout.path);
  const lacksLines = layout.kind === 'manual' && hooksWithoutLine(layout, checkout.path).length > 0;
  report.todo.push(
    ...outdated.map(({ message, next }) => (layout.kind === 'manual' ? { message } : { message, next })),
  );
  if (lacksLines) report.todo.push({ message: linesToAdd(layout) });
  else
    report.protects.push(
      `Commits in ${repository.path} are checked for transcripts, and linked to their sessions.`,
    );
  return steps;
}

/** Installs the git hooks in the repository at `cwd`, if there is one, and adds to the report. */
export async function installGitHooks(run: InitRun, shared: boolean): Promise<void> {
  await attempt(run.report, () => {
    const checkout = findCheckout(run.cwd);
    if (checkout) return install(run, checkout, shared);
    if (shared) throw new Refusal(`--shared needs a git repository, and ${run.cwd} is not in one.`);
    run.report.todo.push({
      message:
        'This is no git repository. Run init in each of yours too, for its git hooks and its MCP servers.',
    });
    return [];
  });
}

function uninstall(root: Root, repository: Repository, notes: string[]): InstallStep[] {
  const record = readRecord(repository.commonDir);
  // Hooks that another root has installed stay, unless that root has since moved here or is gone.
  if (!record || (record.root !== root.path && isFolder(record.root))) return [];
  notes.push(...leaveHooks(root, repository, record));
  return [{ what: 'git hooks', path: repository.path, changed: true }];
}

/** Takes the git hooks out of the repository at `cwd` and of every registered one. Links stay. */
export async function uninstallGitHooks(root: Root, cwd: string, report: InstallReport): Promise<void> {
  const registered =
    rootStanding(root).kind === 'copy' ? [] : readRegistry(root).projects.map(({ path }) => path);
  for (const folder of new Set([cwd, ...registered])) {
    await attempt(report, () => {
      const project = findProject(folder);
      return project.kind === 'repository' ? uninstall(root, project, report.notes) : [];
    });
  }
}
