import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { installGitHooks } from './git-hooks/install.ts';
import { hookPlan, hookSetups, settingsMemory } from './hooks.ts';
import { linkLauncher, ownLink } from './path-link.ts';
import { installProgram } from './program.ts';
import { serverParts } from './servers.ts';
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
  const plan = hookPlan(root, cwd);
  for (const setup of hookSetups()) setup.check(root, plan);
  const report = emptyReport();
  report.steps.push({ what: 'launcher', path: launcherPath(root), changed: installProgram(root, downgrade) });
  await attempt(report, () => {
    const linked = linkLauncher(root);
    const link = ownLink(root);
    return link === undefined ? [] : [{ what: 'link', path: link, changed: linked }];
  });
  for (const setup of hookSetups()) {
    await attempt(report, () => [
      {
        what: 'hooks',
        path: setup.file(root),
        changed: setup.install(root, plan, settingsMemory(root, setup)),
      },
    ]);
  }
  for (const part of serverParts()) {
    await attempt(report, () =>
      repointWrappers(root, part).map((name) => ({
        what: `proxy for ${name}`,
        path: part.file(root),
        changed: true,
      })),
    );
  }
  await installGitHooks(root, cwd, shared, report);
  return report;
}
