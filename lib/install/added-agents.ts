// Which clients an install looks after: the default one, and those that `init --agent` has added.
import type { Agent } from '../agents/contract/agent.ts';
import type { SettingsAsFound } from '../agents/shared/hooks/hook-settings.ts';
import { agentNamed, agents } from '../agents/index.ts';
import { hookCodecs } from '../agents/hook-codecs.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { hookLauncherPath } from './launchers.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';

export const isDefaultAgent = ({ name }: Pick<Agent, 'name'>): boolean => name === hookCodecs[0].agent;

/** An agent that `--agent` names for `init` or `uninstall`. */
export function agentWithHooks(name: string): Agent {
  const agent = agentNamed(name);
  if (agent.hooks) return agent;
  const names = agents.filter(({ hooks }) => hooks).map((known) => known.name);
  throw new Refusal(`There are no hooks for ${name}. Choose from ${names.join(', ')}.`);
}

/** The record can be damaged, or written again by an older release, while the hooks stay. */
function callsThisRoot(root: Root, { hooks }: Agent): boolean {
  try {
    return hooks?.setup.inspect(root, hookLauncherPath(root)).state === 'current';
  } catch {
    // A file that cannot be read, of a client that was never added, is none of our business.
    return false;
  }
}

/** No other client's files are changed, unless a command names it. Those that a copy's record names are its original's. */
export function managedAgents(root: Root): Agent[] {
  if (rootStanding(root).kind === 'copy') return agents.filter(isDefaultAgent);
  const added = readInstallRecord(root)?.agents ?? {};
  return agents.filter((agent) => isDefaultAgent(agent) || agent.name in added || callsThisRoot(root, agent));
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
