import { rmSync } from 'node:fs';
import { repositoryState } from '../checkout/project.ts';
import { countSavePoints } from '../saves/store.ts';
import { type Root, statePath } from '../store/root.ts';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { agentWithHooks, isDefaultAgent, managedAgents, recordAgent } from './managed-agents.ts';
import { updateChoices } from './choices.ts';
import { removeHooks } from './client-hooks.ts';
import { uninstallGitHooks } from './git-hooks/install.ts';
import { recordFile } from './git-hooks/record.ts';
import { resetPeriods } from './keep-sessions.ts';
import { unlinkLauncher } from './path-link.ts';
import { refuseProjectAsState, removeProgram } from './program.ts';
import { describeKeptSaves, planPurge, purgeState } from './purge.ts';
import { readInstallRecord } from './record.ts';
import { attempt, emptyReport, type InstallReport, type InstallStep } from './steps.ts';
import { unwrapEverywhere } from './unwrap.ts';

interface UninstallRequest {
  cwd: string;
  purge: boolean;
}

const removed = (what: string, path: string): InstallStep => ({ what, path, changed: true });

/** Takes these clients out, for later runs of `init` too, and leaves the rest installed. */
export async function uninstallAgents(root: Root, cwd: string, names: string[]): Promise<InstallReport> {
  const agents = [...new Set(names)].map(agentWithHooks);
  const always = agents.find(isDefaultAgent);
  if (always)
    throw new Refusal(`The hooks for ${always.name} go only with the whole install. Leave out --agent.`);
  const report = emptyReport();
  const managed = managedAgents(root);
  for (const agent of agents) {
    const failedBefore = report.failures.length;
    updateChoices(root, ({ agentsLeftOut }) => ({
      agentsLeftOut: [...new Set([...agentsLeftOut, agent.name])],
    }));
    await resetPeriods(root, report, agent.name);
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
  const { repositories, hasSavePoints = false, losses = [] } = purge ? planPurge(root, cwd) : {};
  const report = emptyReport();
  await resetPeriods(root, report);
  for (const agent of managedAgents(root)) await removeHooks(root, agent, report);
  await unwrapEverywhere(root, cwd, report);
  await uninstallGitHooks(root, cwd, report);
  if (report.failures.length > 0) return report;
  await attempt(report, () => unlinkLauncher(root));
  await attempt(report, () => (removeProgram(root) ? [removed('launcher', statePath(root, 'bin'))] : []));
  if (!purge && countSavePoints(root) > 0) report.notes.push(describeKeptSaves(root));
  if (!repositories) return report;
  // Git hooks that are still there are another root's, and it goes on using that repository's state.
  const unused = repositories.filter((commonDir) => !exists(recordFile(commonDir)));
  for (const folder of unused.map(repositoryState).filter(exists)) {
    await attempt(report, () => {
      rmSync(folder, { recursive: true });
      return [removed('state', folder)];
    });
  }
  await attempt(report, () => {
    if (!exists(statePath(root))) return [];
    report.notes.push(...purgeState(root, hasSavePoints), ...losses);
    return [removed('state', statePath(root))];
  });
  return report;
}
