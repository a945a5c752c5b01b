// The bindings of all sessions: listing and pruning them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { agents } from '../agents/index.ts';
import { type Binding, bindingsFolder, readBindings } from '../store/bindings.ts';
import { type Caller, callerName } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { namesIn } from '../system/files.ts';
import { isRefusal } from '../system/refusal.ts';
import { allSessions } from './find.ts';

/** The reverse of `callerName`. */
export function callerNamed(name: string): Caller | undefined {
  const [sessionId = '', agentId] = name.split('+');
  return callerName({ sessionId, agentId }) === name ? { sessionId, agentId } : undefined;
}

const boundCallers = (root: Root): { caller: Caller; file: string }[] =>
  namesIn(bindingsFolder(root)).flatMap((name) => {
    const caller = callerNamed(name);
    return caller ? [{ caller, file: join(bindingsFolder(root), name) }] : [];
  });

/** A file that cannot be read is left out. Its session's own hooks report it. */
export const allBindings = (root: Root): { caller: Caller; file: string; binding: Binding }[] =>
  boundCallers(root).flatMap(({ caller, file }) => {
    try {
      return readBindings(root, caller).map((binding) => ({ caller, file, binding }));
    } catch (error) {
      if (isRefusal(error)) return [];
      throw error;
    }
  });

/** Drops the bindings of sessions that have no transcript and are not running. Returns their number. */
export function pruneBindings(root: Root, dryRun: boolean): number {
  const callers = boundCallers(root);
  if (callers.length === 0) return 0;
  const scanned = agents.flatMap(({ sessions }) => [
    ...sessions.list(root),
    ...(sessions.live?.(root, []) ?? []),
  ]);
  const known = new Set(scanned.map(({ id }) => id));
  const unscanned = callers.filter(({ caller }) => !known.has(caller.sessionId));
  const registered = new Set(unscanned.length > 0 ? allSessions(root).map(({ id }) => id) : []);
  const stale = unscanned.filter(({ caller }) => !registered.has(caller.sessionId));
  if (!dryRun) for (const { file } of stale) rmSync(file, { force: true });
  return stale.length;
}
