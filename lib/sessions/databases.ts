import type { Agent } from '../agents/contract/agent.ts';
import { agents as allAgents } from '../agents/index.ts';
import type { Root } from '../store/root.ts';

/** A sentence for each database that cannot be read. It hides all its sessions, whatever their project. */
export const describeUnreadDatabases = (root: Root, agents: readonly Agent[] = allAgents): string[] =>
  agents
    .flatMap(({ sessions }) => (sessions.databases ? sessions.list(root, []) : []))
    .flatMap(({ transcript, unreadable }) =>
      unreadable === undefined ? [] : [`Left out: the sessions in ${transcript}, because ${unreadable}.`],
    );
