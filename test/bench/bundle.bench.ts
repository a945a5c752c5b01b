// Export and import against `tar` with gzip on the same files. Each runs once.
import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import { twoMachines } from '../support/machines.ts';
import { cli } from '../support/sandbox.ts';
import { claudeMessage, claudeSession, jsonLines } from '../support/stores.ts';
import { type Benchmark, elapsed, peakMemory, runSync } from './measure.ts';

const [SESSIONS, BYTES] = [200, 1e9];

/** Words from a small vocabulary, which compress to about a quarter, as transcripts do. */
function conversation(cwd: string) {
  const words = Array.from({ length: 300 }, () => randomBytes(4).toString('base64url'));
  const text = () => Array.from(randomBytes(300), (byte) => words[byte]).join(' ');
  return jsonLines(
    Array.from({ length: BYTES / SESSIONS / 2300 }, () => claudeMessage('filler', cwd, text())),
  );
}

/** The user and system time of an import and of the gits that it starts, in seconds. */
function cpuOfImport(worktrees: number) {
  const { desktop, laptop } = twoMachines(undefined);
  try {
    for (let index = 0; index < worktrees; index++)
      claudeSession(desktop, desktop.worktree(desktop.project, `tree-${index}`));
    const bundle = desktop.path('bundle.tgz');
    runSync(desktop, process.execPath, [cli, 'export', bundle], { cwd: desktop.project });
    laptop.git(laptop.project, 'fetch', '--quiet');
    const timed = ['-c', '"$@" >/dev/null && times', 'bash', process.execPath, cli, 'import', bundle];
    const children = runSync(laptop, 'bash', timed, { cwd: laptop.project }).split('\n')[1];
    if (laptop.git(laptop.project, 'worktree', 'list').split('\n').length !== worktrees + 1)
      throw new Error('Not every worktree was made.');
    return [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + 60 * +m + +s, 0);
  } finally {
    for (const box of [desktop, laptop]) box.remove();
  }
}

function manyWorktrees() {
  const [few, many] = [cpuOfImport(30), cpuOfImport(300)];
  const detail = `${many.toFixed(1)} against ${few.toFixed(1)} s`;
  return {
    what: '`import` of 300 worktrees against 30, CPU',
    value: many / few,
    unit: 'x',
    target: 10,
    detail,
  };
}

export const measure: Benchmark = async (scale) => {
  if (scale > 1) return [];
  const { desktop, laptop } = twoMachines(undefined);
  try {
    const rest = conversation(desktop.project);
    const made = Array.from({ length: SESSIONS }, () => claudeSession(desktop, desktop.project, { rest }));
    const [plain, bundle] = [desktop.path('plain.tgz'), desktop.path('bundle.tgz')];
    const figures = [];
    for (const [verb, box, tar] of [
      ['export', desktop, ['-czf', plain, '-C', dirname(made[0].transcript), '.']],
      ['import', laptop, ['-xzf', plain, '-C', laptop.folder('plain')]],
    ] as const) {
      const memory = peakMemory(box);
      const timed = (program: string, args: string[]) => {
        runSync(box, 'sync', []);
        return elapsed(() => runSync(box, program, args, { cwd: box.project, env: memory.env }));
      };
      const [baseline, own] = [
        await timed('tar', [...tar]),
        await timed(process.execPath, [cli, verb, bundle]),
      ];
      const detail = `${(own / 1000).toFixed(1)} against ${(baseline / 1000).toFixed(1)} s`;
      figures.push(
        {
          what: `\`${verb}\`, 1 GB in ${SESSIONS} sessions`,
          value: own / baseline,
          unit: 'x tar',
          target: 1.5,
          detail,
        },
        { what: `\`${verb}\`, peak memory`, value: memory.megabytes(), unit: 'MB', target: 150 },
      );
    }
    return [...figures, manyWorktrees()];
  } finally {
    for (const box of [desktop, laptop]) box.remove();
  }
};
