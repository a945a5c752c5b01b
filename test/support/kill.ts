import { join } from 'node:path';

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
