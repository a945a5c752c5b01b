import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import type { RunOptions, Sandbox } from '../support/sandbox.ts';

export interface Figure {
  what: string;
  value: number;
  /** Such as "Node starts", "x ripgrep" or "MB". */
  unit: string;
  /** The most that it should be, at the usual size. */
  target?: number;
  /** The raw numbers behind a ratio. */
  detail?: string;
}

/** What each `*.bench.ts` exports as `measure`. `scale` is 1 for the usual size, and 10 for ten times that. */
export type Benchmark = (scale: number) => Promise<Figure[]>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function elapsed(work: () => unknown) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Median milliseconds of each job. They take turns, so that a change in the machine's load hits them alike. */
export async function interleaved<Name extends string>(
  rounds: number,
  jobs: Record<Name, (round: number) => unknown>,
) {
  const entries = Object.entries<(round: number) => unknown>(jobs);
  const times = entries.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, [, job]] of entries.entries()) times[index].push(await elapsed(() => job(round)));
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(times[index])])) as Record<
    Name,
    number
  >;
}

/** Runs a program to its end with the least overhead, and throws if it fails. */
export function runSync(box: Sandbox, program: string, args: string[], options: RunOptions = {}) {
  const env = { ...box.env, ...options.env };
  const result = spawnSync(program, args, {
    cwd: options.cwd ?? box.dir,
    env,
    input: options.input ?? '',
    maxBuffer: 2 ** 30,
  });
  if (result.status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${String(result.stderr)}`);
  return result.stdout.toString();
}

/** The baseline of most figures: Node running an empty CommonJS file. */
export function emptyNodeStart(box: Sandbox) {
  const script = box.write('empty.cjs', '');
  return () => runSync(box, process.execPath, [script]);
}

/** Give `env` to a Node process; once it has exited, `megabytes()` is the most memory that it held. */
export function peakMemory(box: Sandbox) {
  const report = box.path('peak-memory');
  // On Linux, maxRSS starts at the size of the parent, which here holds the data of a whole benchmark.
  const kilobytes =
    process.platform === 'linux'
      ? String.raw`/VmHWM:\s*(\d+)/.exec(require('fs').readFileSync('/proc/self/status', 'utf8'))[1]`
      : 'String(process.resourceUsage().maxRSS)';
  const probe = box.write(
    'peak-memory.cjs',
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(report)}, ${kilobytes}));`,
  );
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` },
    megabytes: () => (Number(fs.readFileSync(report, 'utf8')) * 1024) / 1e6,
  };
}
