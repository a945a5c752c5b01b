import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { agentWithHooks, isDefaultAgent, managedAgents } from './added-agents.ts';
import { installHooks, mentionOtherClients } from './client-hooks.ts';
import { installGitHooks } from './git-hooks/install.ts';
import { hookPlan } from './hooks.ts';
import { initServers } from './init-servers.ts';
import { linkLauncher, ownLink } from './path-link.ts';
import { installProgram } from './program.ts';
import { attempt, emptyReport, type InstallReport } from './steps.ts';

export interface InitRequest {
  cwd: string;
  /** Replace a newer release. */
  downgrade: boolean;
  /** Also write husky's tracked files, for the whole team. */
  shared: boolean;
  /** Also put the approved MCP servers behind the proxy. */
  wrap?: boolean | undefined;
  /** The names of clients to add to those that are guarded already. */
  agents?: string[] | undefined;
}

/** Installs for the user, then in the repository at `cwd`. Settings that cannot take the hooks stop it at once. */
export async function init(root: Root, request: InitRequest): Promise<InstallReport> {
  const { cwd, downgrade, shared, wrap } = request;
  const plan = hookPlan(root, cwd);
  const [managed, named] = [managedAgents(root), (request.agents ?? []).map(agentWithHooks)];
  for (const { hooks } of [...managed.filter(isDefaultAgent), ...named]) hooks?.setup.check(root, plan);
  const report = emptyReport();
  report.steps.push({ what: 'launcher', path: launcherPath(root), changed: installProgram(root, downgrade) });
  await attempt(report, () => {
    const linked = linkLauncher(root);
    const link = ownLink(root);
    return link === undefined ? [] : [{ what: 'link', path: link, changed: linked }];
  });
  for (const agent of new Set([...managed, ...named]))
    await installHooks(root, agent, { ...plan, cwd }, report);
  mentionOtherClients(root, report);
  await initServers(root, cwd, wrap, report);
  await installGitHooks(root, cwd, shared, report);
  return report;
}
