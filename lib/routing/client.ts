// Which client started this server, and which session that client is in now.
import { agents } from '../agents/index.ts';
import type { McpClient } from '../agents/contract/servers.ts';
import type { Root } from '../store/root.ts';
import { ancestorPids } from '../system/ancestors.ts';

export const mcpClients: readonly McpClient[] = agents.flatMap(({ servers }) => servers?.client ?? []);

/** The client's own id for a request. `callId` is the key that any client may use. */
export function callIdOf(meta: Record<string, unknown> = {}): string | undefined {
  return [...mcpClients.flatMap(({ callIdKey }) => callIdKey ?? []), 'callId']
    .map((key) => meta[key])
    .find((id): id is string => typeof id === 'string' && id !== '');
}

let ancestors: number[] | undefined;

/** The session that the client with this process id is in now. */
export const sessionOfClient = (root: Root, pid: number): string | undefined =>
  mcpClients.map((client) => client.sessionOfProcess?.(root, pid)).find(Boolean);

/**
 * The nearest ancestor that is a client: one that has recorded this call, or has a session. A launcher may
 * stand between, and a client further up is only the one in whose shell ours was started.
 */
export function ownClient(root: Root, recorders: (number | undefined)[]): number | undefined {
  ancestors ??= [...ancestorPids()];
  return ancestors.find((pid) => recorders.includes(pid) || sessionOfClient(root, pid) !== undefined);
}
