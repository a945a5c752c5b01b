// Which client started this server, and which session that client is in now.
import { readFile } from 'node:fs/promises';
import { execa } from 'execa';
import { agents } from '../agents/index.ts';
import type { McpClient } from '../agents/servers.ts';
import type { Root } from '../store/root.ts';

export const mcpClients: readonly McpClient[] = agents.flatMap(({ servers }) => servers?.client ?? []);

/** The client's own id for a request. `callId` is the key that any client may use. */
export function callIdOf(meta: Record<string, unknown> = {}): string | undefined {
  return [...mcpClients.flatMap(({ callIdKey }) => callIdKey ?? []), 'callId']
    .map((key) => meta[key])
    .find((id): id is string => typeof id === 'string' && id !== '');
}

async function parentOf(pid: number): Promise<number> {
  if (process.platform !== 'linux') {
    const options = { reject: false, env: {}, extendEnv: false } as const;
    return Number((await execa('/bin/ps', ['-o', 'ppid=', '-p', String(pid)], options)).stdout);
  }
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]);
}

async function findAncestors(): Promise<number[]> {
  const chain = [];
  for (let pid = process.ppid; pid > 0; pid = await parentOf(pid)) chain.push(pid);
  return chain;
}

let ancestors: Promise<number[]> | undefined;

/** The session that the client with this process id is in now. */
export const sessionOfClient = (root: Root, pid: number): string | undefined =>
  mcpClients.map((client) => client.sessionOfProcess?.(root, pid)).find(Boolean);

/**
 * The nearest ancestor that is a client: one that has recorded this call, or has a session. A launcher may
 * stand between, and a client further up is only the one in whose shell ours was started.
 */
export async function ownClient(root: Root, recorders: (number | undefined)[]): Promise<number | undefined> {
  ancestors ??= findAncestors();
  return (await ancestors).find((pid) => recorders.includes(pid) || sessionOfClient(root, pid) !== undefined);
}
