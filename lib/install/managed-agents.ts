// Which clients an install looks after: the default one, and those that `init` has found or was told of.
import type { Agent } from '../agents/contract/agent.ts';
import type { InstalledHooks } from '../agents/contract/hooks.ts';
import type { SettingsAsFound } from '../agents/shared/hooks/hook-settings.ts';
import { agentNamed, agents } from '../agents/index.ts';
import { hookCodecs } from '../agents/hook-codecs.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { Refusal } from '../system/refusal.ts';
import { hookLauncherPath } from './launchers.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';
import type { Advice } from './steps.ts';

export const isDefaultAgent = ({ name }: Pick<Agent, 'name'>): boolean => name === hookCodecs[0].agent;

/** An agent that `--agent` names for `init` or `uninstall`. */
export function agentWithHooks(name: string): Agent {
  const agent = agentNamed(name);
  if (agent.hooks) return agent;
  const names = agents.filter(({ hooks }) => hooks).map((known) => known.name);
  throw new Refusal(`There are no hooks for ${name}. Choose from ${names.join(', ')}.`);
}

export const titleOf = ({ name, client }: Agent): string => client?.title ?? name;

/** A file that cannot be read holds none of our hooks that work. */
function hooksState(root: Root, { hooks }: Agent): InstalledHooks['state'] {
  try {
    return hooks?.setup.inspect(root, hookLauncherPath(root)).state ?? 'absent';
  } catch {
    return 'absent';
  }
}

/** The clients that have been set up. Those that a copy's record names are its original's. */
export function managedAgents(root: Root): Agent[] {
  if (rootStanding(root).kind === 'copy') return agents.filter(isDefaultAgent);
  const added = readInstallRecord(root)?.agents ?? {};
  // The record can be damaged, or written again by an older release, while the hooks stay.
  return agents.filter(
    (agent) => isDefaultAgent(agent) || agent.name in added || hooksState(root, agent) === 'current',
  );
}

interface UnguardedClient {
  agent: Agent;
  /** Why a plain `init` passes it over, if it does. */
  passedOver: string | undefined;
}

/** The clients that are in use here, and that have not been set up. */
export function unguardedClients(root: Root, leftOut: string[]): UnguardedClient[] {
  if (rootStanding(root).kind === 'copy') return [];
  const managed = managedAgents(root);
  function whyPassedOver(agent: Agent): string | undefined {
    if (leftOut.includes(agent.name)) return 'you left it out';
    // Several roots share these clients, and must not take them from each other at every `init`.
    return hooksState(root, agent) === 'absent' ? undefined : 'its hooks call another install of rootbound';
  }
  return agents
    .filter((agent) => !managed.includes(agent) && agent.client?.isInUse(root))
    .map((agent) => ({ agent, passedOver: whyPassedOver(agent) }));
}

export const describeUnguarded = (root: Root, { agent, passedOver }: UnguardedClient): Advice => ({
  message: passedOver
    ? `${titleOf(agent)} is not set up here: ${passedOver}.`
    : `${titleOf(agent)} is not guarded yet.`,
  next: suggest(root, 'init', ...(passedOver ? ['--agent', agent.name] : [])),
});

/** The clients that are left out after `init --agent NAMES`. To bring one back leaves out no other. */
export function leftOutAfter(root: Root, leftOut: string[], names: string[]): string[] {
  const managed = managedAgents(root);
  const others = agents.filter((agent) => agent.hooks && !managed.includes(agent)).map(({ name }) => name);
  return (names.every((name) => leftOut.includes(name)) ? leftOut : others).filter(
    (name) => !names.includes(name),
  );
}

/** The files that were given an added client's hooks. There are several if a variable has moved its folder. */
export const hookedFiles = (root: Root, name: string): Record<string, SettingsAsFound> =>
  readInstallRecord(root)?.agents?.[name] ?? {};

/** Without `files`, the client is forgotten. */
export function recordAgent(root: Root, name: string, files?: Record<string, SettingsAsFound>): void {
  const record = readInstallRecord(root);
  if (!record) return;
  const added = { ...record.agents, ...(files && { [name]: files }) };
  if (!files) delete added[name];
  updateInstallRecord(root, { agents: added });
}
