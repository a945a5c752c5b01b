import { rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Checkout, findCheckout, impersonatedBy } from '../../checkout/checkout.ts';
import { placeAt } from '../../checkout/git.ts';
import { findProject, listCheckouts, type Repository, repositoryOf } from '../../checkout/project.ts';
import { registerCheckout } from '../../sessions/register.ts';
import { readRegistry } from '../../store/registry.ts';
import { rootStanding } from '../../store/root-mark.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { attempt, type InstallReport, type InstallStep } from '../steps.ts';
import { removeBlock } from './block.ts';
import { dispatcherFile } from './dispatcher.ts';
import { leaveHusky, sharedFiles, shareWithTeam } from './husky.ts';
import { joinHooks, withHooksLocked } from './join.ts';
import { findLayout, HUSKY_FOLDER } from './layout.ts';
import { areLinesAdded, linesToAdd } from './manual.ts';
import { leavePlain } from './plain.ts';
import { readRecord, recordFile } from './record.ts';
import { leaveRedirect } from './redirect.ts';

function install(root: Root, checkout: Checkout, shared: boolean, notes: string[]): InstallStep[] {
  const original = impersonatedBy(checkout);
  if (original !== undefined) {
    throw new Refusal(
      `${checkout.path} is a copy of the worktree ${original}, so its git hooks are the original's.`,
      suggest(root, 'carry', '-C', checkout.path),
    );
  }
  const repository = repositoryOf(checkout);
  const layout = findLayout(root, repository);
  if (shared && (layout.kind !== 'husky' || checkout.kind === 'bare')) {
    throw new Refusal(
      `--shared writes husky's tracked files, but git does not run husky 9 in ${checkout.path}.`,
      suggest(root, 'init', '-C', checkout.path),
    );
  }
  const record = { root: root.path, shared: shared || readRecord(repository.commonDir)?.shared === true };
  // `uninstall` finds repositories through the registry, which follows them when they are carried.
  const warning = registerCheckout(root, checkout.path);
  if (warning) notes.push(warning);
  const changed = joinHooks(root, repository, layout, record);
  if (layout.kind === 'manual') {
    if (!areLinesAdded(layout, checkout.path)) notes.push(linesToAdd(layout));
    return [{ what: 'git hook script', path: dispatcherFile(repository.commonDir), changed }];
  }
  const steps = [{ what: 'git hooks', path: resolve(checkout.path, layout.folder), changed }];
  if (!shared) return steps;
  const path = join(checkout.path, dirname(layout.folder));
  return [...steps, { what: 'shared git hooks', path, changed: shareWithTeam(checkout.path, layout.folder) }];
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
  const { commonDir } = repository;
  const record = readRecord(commonDir);
  // Hooks that another root has installed stay, unless that root has since moved here or is gone.
  if (!record || (record.root !== root.path && isFolder(record.root))) return [];
  const layout = findLayout(root, repository);
  withHooksLocked(commonDir, () => {
    notes.push(...leavePlain(commonDir));
    leaveRedirect(placeAt(root, commonDir));
    const huskyFolder = layout.kind === 'husky' ? layout.folder : HUSKY_FOLDER;
    for (const { path } of listCheckouts(repository)) {
      leaveHusky(path, huskyFolder);
      const files = record.shared ? sharedFiles(path, huskyFolder) : [];
      if (files.map(([, file]) => removeBlock(file)).includes(true)) {
        notes.push(
          `Tracked files in ${join(path, dirname(huskyFolder))} have changed. Commit or restore them.`,
        );
      }
    }
    rmSync(dispatcherFile(commonDir), { force: true });
    rmSync(recordFile(commonDir));
  });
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
