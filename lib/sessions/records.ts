import { agents } from '../agents/index.ts';
import { pruneCwdRecords, type RecordPruning } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';

/** Drops the cwd records that have not been used, but never those of a running session or of `keep`. */
export function pruneIdleRecords(
  root: Root,
  options: Omit<RecordPruning, 'live'>,
  ...keep: string[]
): number {
  // Only an agent with hooks has records.
  const running = agents.flatMap(({ hooks, sessions }) => (hooks && sessions.live?.(root, [])) ?? []);
  return pruneCwdRecords(root, {
    ...options,
    live: new Set([...keep, ...running.flatMap(({ id }) => id ?? [])]),
  });
}
