// Which client started this server, and which session that client is in now.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { liveClaudeSessions } from '../agents/claude/sessions/live.ts';
import { claudeFolder, type Root } from '../store/root.ts';

async function parentOf(pid: number): Promise<number> {
  if (process.platform !== 'linux') {
    return Number((await execa('/bin/ps', ['-o', 'ppid=', '-p', String(pid)], { reject: false })).stdout);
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

/** The session that the Claude Code process with this id is in. Unlike a server's environment, it follows /clear. */
export function sessionOfClient(root: Root, pid: number): string | undefined {
  // Most ancestors are no client, and looking at one name is cheaper than reading every session.
  if (!existsSync(join(claudeFolder(root), 'sessions', `${pid}.json`))) return undefined;
  return liveClaudeSessions(root).find((session) => session.pid === pid)?.id;
}

/**
 * The nearest ancestor that is a client: one that has recorded this call, or has a session. A launcher may
 * stand between, and a client further up is only the one in whose shell ours was started.
 */
export async function ownClient(root: Root, recorders: (number | undefined)[]): Promise<number | undefined> {
  ancestors ??= findAncestors();
  return (await ancestors).find((pid) => recorders.includes(pid) || sessionOfClient(root, pid) !== undefined);
}
