import { describeError } from '../paths/refusal.ts';
import { isHeldByCarry } from '../store/barrier.ts';
import { UPKEEP } from './parts.ts';
import type { Pruned, PruneRequest } from './types.ts';

/** A part that fails does not stop the others. One that meets a carry at work waits for the next run. */
export async function pruneAll(request: PruneRequest): Promise<{ pruned: Pruned[]; failures: string[] }> {
  const counts = new Map<string, number>();
  const failures = new Set<string>();
  for (const part of Object.values(UPKEEP)) {
    try {
      for (const { what, count } of (await part.prune?.(request)) ?? []) {
        if (count > 0) counts.set(what, (counts.get(what) ?? 0) + count);
      }
    } catch (error) {
      if (!isHeldByCarry(error)) failures.add(describeError(error));
    }
  }
  return { pruned: [...counts].map(([what, count]) => ({ what, count })), failures: [...failures] };
}
