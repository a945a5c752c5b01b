// Which clients an install looks after: the default one, and those that `init --agent` has added.
import type { Agent } from '../agents/agent.ts';
import { agents } from '../agents/index.ts';
import { hookCodecs } from '../agents/light.ts';
import type { Root } from '../store/root.ts';
import { readInstallRecord } from './record.ts';

export const isDefaultAgent = ({ name }: Agent): boolean => name === hookCodecs[0].agent;

/** No other client's files are changed, unless a command names it. */
export function managedAgents(root: Root): Agent[] {
  const added = readInstallRecord(root)?.agents ?? {};
  return agents.filter((agent) => isDefaultAgent(agent) || agent.name in added);
}
