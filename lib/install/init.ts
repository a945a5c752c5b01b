import type { Agent } from '../agents/contract/agent.ts';
import type { HookPlan } from '../agents/contract/hooks.ts';
import { readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { type Choices, readChoices, updateChoices } from './choices.ts';
import { installHooks } from './client-hooks.ts';
import { installGitHooks } from './git-hooks/install.ts';
import { hookPlan } from './hooks.ts';
import { initServers } from './init-servers.ts';
import { keepSessions } from './keep-sessions.ts';
import {
  agentWithHooks,
  describeUnguarded,
  isDefaultAgent,
  leftOutAfter,
  managedAgents,
  titleOf,
  unguardedClients,
} from './managed-agents.ts';
import { linkLauncher } from './path-link.ts';
import { installProgram, wouldInstallProgram } from './program.ts';
import { attempt, emptyReport, type InitRun, type InstallReport, inWords } from './steps.ts';

/** An option that is left out is as the user last chose it, or else as its default. */
interface InitRequest {
  cwd: string;
  dryRun: boolean;
  /** Replace a newer release. */
  downgrade: boolean;
  /** Also write husky's tracked files, for the whole team. */
  shared: boolean;
  /** If true, also the servers that the user has unwrapped. */
  wrap?: boolean | undefined;
  /** If true, also where the user has set a shorter period. */
  keepSessions?: boolean | undefined;
  /** The clients to set up, in place of all that are found. Those that are set up already stay so. */
  agents?: string[] | undefined;
}

function choicesAfter(root: Root, request: InitRequest): Omit<Choices, 'unwrapped'> {
  const before = readChoices(root);
  return {
    wrap: request.wrap ?? before.wrap,
    keepSessions: request.keepSessions ?? before.keepSessions,
    agentsLeftOut: leftOutAfter(root, before.agentsLeftOut, request.agents ?? []),
  };
}

/** Returns the clients that have their hooks. */
async function guardClients(run: InitRun, clients: Agent[], plan: HookPlan): Promise<Agent[]> {
  const [guarded, titles]: [Agent[], string[]] = [[], []];
  for (const agent of clients) {
    const state = await installHooks(run, agent, plan);
    if (state === 'failed') continue;
    guarded.push(agent);
    titles.push(state === 'working' ? titleOf(agent) : `${titleOf(agent)} (not yet: see below)`);
  }
  const { editGuard, saves, warnings } = readConfig(run.root, run.cwd);
  const holds = [
    ...(editGuard.mode === 'off'
      ? []
      : [`${editGuard.shell ? 'edits and commands' : 'edits'} stay in their own worktree`]),
    ...(saves.enabled ? ['uncommitted work is saved before it can be destroyed'] : []),
  ];
  if (titles.length > 0 && holds.length > 0)
    run.report.protects.push(`In ${inWords(titles)}: ${holds.join(', and ')}.`);
  run.report.todo.push(...warnings.map((message) => ({ message })));
  return guarded;
}

/** Installs for the user, then in the repository at `cwd`. Settings that cannot take the hooks stop it at once. */
export async function init(root: Root, request: InitRequest): Promise<InstallReport> {
  const { cwd, dryRun, downgrade, shared } = request;
  const plan = hookPlan(root);
  const [managed, named] = [managedAgents(root), (request.agents ?? []).map(agentWithHooks)];
  for (const { hooks } of [...managed.filter(isDefaultAgent), ...named]) hooks?.setup.check(root, plan);
  const choices = choicesAfter(root, request);
  const others = unguardedClients(root, choices.agentsLeftOut).filter(({ agent }) => !named.includes(agent));
  const found = others.filter(({ passedOver }) => !passedOver).map(({ agent }) => agent);

  const report = emptyReport();
  const run = { root, cwd, dryRun, report };
  const changed = (dryRun ? wouldInstallProgram : installProgram)(root, downgrade);
  report.steps.push({ what: 'launcher', path: launcherPath(root), changed });
  if (!dryRun) updateChoices(root, () => choices);
  await attempt(report, () => linkLauncher(root, dryRun));
  const guarded = await guardClients(run, [...new Set([...managed, ...named, ...found])], plan);
  await initServers(run, guarded, { isOn: choices.wrap, isNamed: request.wrap === true });
  await keepSessions(run, guarded, { isOn: choices.keepSessions, isNamed: request.keepSessions === true });
  await installGitHooks(run, shared);
  report.todo.push(
    ...others.filter(({ passedOver }) => passedOver).map((other) => describeUnguarded(root, other)),
  );
  return report;
}
