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
import { attempt, type InstallReport, type InstallStep } from '../steps.ts';
import { dispatcherFile } from './folders.ts';
import { shareWithTeam } from './husky.ts';
import { joinHooks, oldCallers } from './join.ts';
import { findLayout } from './layout.ts';
import { leaveHooks } from './leave.ts';
import { hooksWithoutLine, linesToAdd } from './manual.ts';
import { readRecord } from './record.ts';

function install(root: Root, checkout: Checkout, shared: boolean, notes: string[]): InstallStep[] {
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
  // `uninstall` finds repositories through the registry, which follows them when they are carried.
  const warning = registerCheckout(root, checkout.path);
  if (warning) notes.push(warning);
  const steps: InstallStep[] = [];
  if (shared && found.kind === 'husky') {
    const path = join(checkout.path, dirname(found.generated));
    steps.push({ what: 'shared git hooks', path, changed: shareWithTeam(checkout.path, found.generated) });
  }
  const { layout, changed, ...joined } = joinHooks(root, repository, record);
  notes.push(...joined.notes);
  if (layout.kind !== 'manual') return [{ what: 'git hooks', path: layout.folder, changed }, ...steps];
  const outdated = oldCallers(layout, checkout.path);
  if (outdated.length > 0) notes.push(`The new lines below replace rootbound's in ${outdated.join(', ')}.`);
  if (outdated.length > 0 || hooksWithoutLine(layout, checkout.path).length > 0)
    notes.push(linesToAdd(layout));
  return [{ what: 'git hook script', path: dispatcherFile(root, repository.commonDir), changed }];
}

/** Installs the git hooks in the repository at `cwd`, if there is one, and adds to the report. */
export async function installGitHooks(
  root: Root,
  cwd: string,
  shared: boolean,
  report: InstallReport,
): Promise<void> {
  await attempt(report, () => {
    const checkout = findCheckout(cwd);
    if (checkout) return install(root, checkout, shared, report.notes);
    if (shared) throw new Refusal(`--shared needs a git repository, and ${cwd} is not in one.`);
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
