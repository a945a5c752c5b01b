import { isHeldByCarry } from '../store/barrier.ts';
import { describeError } from '../system/refusal.ts';
import { UPKEEP } from './parts.ts';
import type { Pruned, PruneRequest } from './types.ts';

/** A part that fails does not stop the others. One that meets a carry at work waits for the next run. */
export async function pruneAll(request: PruneRequest): Promise<{ pruned: Pruned[]; failures: string[] }> {
  const totals = new Map<string, Pruned>();
  const failures = new Set<string>();
  for (const part of Object.values(UPKEEP)) {
    try {
      for (const pruned of (await part.prune?.(request)) ?? []) {
        const count = pruned.count + (totals.get(pruned.what)?.count ?? 0);
        if (count > 0) totals.set(pruned.what, { ...pruned, count });
      }
    } catch (error) {
      if (!isHeldByCarry(error)) failures.add(describeError(error));
    }
  }
  return { pruned: [...totals.values()], failures: [...failures] };
}
