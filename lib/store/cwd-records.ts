import { lstatSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder, writeAtomic } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { unlessMissing } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';
import { type Root, statePath } from './root.ts';

/** A session's main thread, or one of its subagents. */
export interface Caller {
  sessionId: string;
  agentId?: string | undefined;
}

const HOUR_MS = 3_600_000;
const SESSION_RECORD_LIFE_MS = 7 * 24 * HOUR_MS;

export const recordsFolder = (root: Root): string => statePath(root, 'session_cwd');

/** `+` cannot be in an id, so no two callers share a name. Undefined if an id is not a plain name. */
export function callerName({ sessionId, agentId }: Caller): string | undefined {
  if (!isPlainName(sessionId)) return undefined;
  if (agentId === undefined) return sessionId;
  return isPlainName(agentId) ? `${sessionId}+${agentId}` : undefined;
}

export function readCwd(root: Root, caller: Caller): string | undefined {
  const name = callerName(caller);
  return name === undefined
    ? undefined
    : unlessMissing(() => readFileSync(join(recordsFolder(root), name), 'utf8'));
}

/** Writes only on change. An unchanged record is touched now and then, which tells `prune` that it is in use. */
export function recordCwd(root: Root, caller: Caller, cwd: string): void {
  const name = callerName(caller);
  if (name === undefined || cwd === '') return;
  const file = join(recordsFolder(root), name);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || readCwd(root, caller) !== cwd) {
    makePrivateFolder(recordsFolder(root));
    writeAtomic(file, cwd);
  } else if (Date.now() - stats.mtimeMs > HOUR_MS) {
    utimesSync(file, new Date(), new Date());
  }
}

export interface RecordPruning {
  olderThanMs?: number | undefined;
  dryRun?: boolean;
  /** The ids of sessions that are still at work. */
  live: ReadonlySet<string>;
}

/** Drops the records of sessions and subagents that have not been used, and returns their number. */
export function pruneCwdRecords(root: Root, { olderThanMs, dryRun, live }: RecordPruning): number {
  const cutoff = Date.now() - (olderThanMs ?? SESSION_RECORD_LIFE_MS);
  const stale = namesIn(recordsFolder(root))
    .filter((name) => !live.has(name.split('+')[0] ?? ''))
    .map((name) => join(recordsFolder(root), name))
    .filter((file) => {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      return stats !== undefined && !stats.isDirectory() && stats.mtimeMs < cutoff;
    });
  if (!dryRun) for (const file of stale) rmSync(file, { force: true });
  return stale.length;
}
