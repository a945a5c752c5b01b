import { rmSync } from 'node:fs';
import { repositoryState } from '../checkout/project.ts';
import { rootStanding } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { agentWithHooks, isDefaultAgent, managedAgents, recordAgent } from './added-agents.ts';
import { removeHooks } from './client-hooks.ts';
import { uninstallGitHooks } from './git-hooks/install.ts';
import { recordFile } from './git-hooks/record.ts';
import { ownLink } from './path-link.ts';
import { refuseProjectAsState, removeProgram } from './program.ts';
import { planPurge } from './purge.ts';
import { readInstallRecord } from './record.ts';
import { attempt, emptyReport, type InstallReport, type InstallStep } from './steps.ts';
import { unwrapEverywhere } from './unwrap.ts';

export interface UninstallRequest {
  cwd: string;
  purge: boolean;
}

const removed = (what: string, path: string): InstallStep => ({ what, path, changed: true });

function removeLink(root: Root): InstallStep[] {
  const link = rootStanding(root).kind === 'copy' ? undefined : ownLink(root);
  if (link === undefined) return [];
  rmSync(link);
  return [removed('link', link)];
}

/** Undoes `init --agent` for these clients, and leaves the rest installed. */
export async function uninstallAgents(root: Root, cwd: string, names: string[]): Promise<InstallReport> {
  const agents = [...new Set(names)].map(agentWithHooks);
  const always = agents.find(isDefaultAgent);
  if (always)
    throw new Refusal(`The hooks for ${always.name} go only with the whole install. Leave out --agent.`);
  const report = emptyReport();
  const managed = managedAgents(root);
  for (const agent of agents) {
    const failedBefore = report.failures.length;
    if (managed.includes(agent)) await removeHooks(root, agent, report);
    await unwrapEverywhere(root, cwd, report, agent.name);
    if (report.failures.length === failedBefore) recordAgent(root, agent.name);
  }
  return report;
}

/** Takes out every entry that it can. If one is left, the launcher that it calls stays too, and so does the state. */
export async function uninstall(root: Root, { cwd, purge }: UninstallRequest): Promise<InstallReport> {
  refuseProjectAsState(root);
  // This refuses a newer format: that release may have put entries where this one does not look.
  readInstallRecord(root);
  const { repositories, losses = [] } = purge ? planPurge(root, cwd) : {};
  const report = emptyReport();
  for (const agent of managedAgents(root)) await removeHooks(root, agent, report);
  await unwrapEverywhere(root, cwd, report);
  await uninstallGitHooks(root, cwd, report);
  if (report.failures.length > 0) return report;
  await attempt(report, () => removeLink(root));
  await attempt(report, () => (removeProgram(root) ? [removed('launcher', statePath(root, 'bin'))] : []));
  if (!repositories) return report;
  // Git hooks that are still there are another root's, and it goes on using that repository's state.
  const unused = repositories.filter((commonDir) => !exists(recordFile(commonDir)));
  for (const folder of [...unused.map(repositoryState), statePath(root)].filter(exists)) {
    await attempt(report, () => {
      rmSync(folder, { recursive: true });
      return [removed('state', folder)];
    });
  }
  if (!exists(statePath(root))) report.notes.push(...losses);
  return report;
}
