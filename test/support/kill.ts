import { join } from 'node:path';
import type { Journal } from '../../lib/carry/journal.ts';

/** Run options under which a Node process dies at its Nth change of the disk, or its Nth record of a carry's progress. */
export const killedAt = (at: number, on: 'change' | 'progress' = 'change') => ({
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'killer.cjs'))}`,
    KILL_AT: String(at),
    KILL_ON: on,
  },
});

/** The environment in which a Node process kills itself, as kill-at.cjs describes. */
export const killAt = (step: string) => ({
  KILL_AT: step,
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'kill-at.cjs'))}`,
});

/** Run options under which a carry dies when it has made the first write of a kind, and has not recorded that yet. */
export function killedAfter(kind: string, { writes, phases }: Journal) {
  const index = writes.findIndex((write) => write.kind === kind);
  return killedAt(phases.findIndex((end) => end > index) + 1, 'progress');
}

/** Run options for power-cut.cjs. `log` is a file that gets the number of flushes. */
export const powerCut = (settings: { folders: string[]; at?: number; log?: string }) => ({
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'power-cut.cjs'))}`,
    POWER_CUT: JSON.stringify(settings),
  },
});
