import { claudeStateFile } from '../agents/claude/state-file.ts';
import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { wantedFilters } from './filters.ts';
import { installGitHooks } from './git-hooks/install.ts';
import { linkLauncher, ownLink } from './path-link.ts';
import { installProgram } from './program.ts';
import { checkSettings, installHooks, settingsFile, wantedHooks } from './settings.ts';
import { attempt, emptyReport, type InstallReport } from './steps.ts';
import { repointWrappers } from './wrap.ts';

export interface InitRequest {
  cwd: string;
  /** Replace a newer release. */
  downgrade: boolean;
  /** Also write husky's tracked files, for the whole team. */
  shared: boolean;
}

/** Installs for the user, then in the repository at `cwd`. Settings that cannot take the hooks stop it at once. */
export async function init(root: Root, { cwd, downgrade, shared }: InitRequest): Promise<InstallReport> {
  const hooks = wantedHooks(root, wantedFilters(root, cwd));
  checkSettings(root, hooks);
  const report = emptyReport();
  report.steps.push({ what: 'launcher', path: launcherPath(root), changed: installProgram(root, downgrade) });
  await attempt(report, () => {
    const linked = linkLauncher(root);
    const link = ownLink(root);
    return link === undefined ? [] : [{ what: 'link', path: link, changed: linked }];
  });
  await attempt(report, () => [
    { what: 'hooks', path: settingsFile(root), changed: installHooks(root, hooks) },
  ]);
  await attempt(report, () =>
    repointWrappers(root).map((name) => ({
      what: `proxy for ${name}`,
      path: claudeStateFile(root),
      changed: true,
    })),
  );
  await installGitHooks(root, cwd, shared, report);
  return report;
}
