// What the hooks add to a call in the real client, as a share of what one empty Node hook adds.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { hookLauncherPath } from '../../lib/install/launchers.ts';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { MIX, MIX_PROGRAMS } from './command-mix.ts';
import { type Benchmark, interleaved, median, runSync } from './measure.ts';

const ROUNDS = 81;
const MIX_REPEATS = 3;

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Three sessions are open at once: with rootbound, with an empty Node hook, and with none. They take turns. */
export const measure: Benchmark = async (scale) => {
  const boxes = [createSandbox(), createSandbox(), createSandbox()];
  try {
    const worktrees = boxes.map((box) => {
      const manifest = JSON.stringify({ scripts: { test: 'vitest run' } });
      const main = box.repo('app', { 'src/a.txt': 'a\n', 'package.json': manifest });
      box.git(box.dir, 'init', '--quiet', '--bare', 'origin');
      box.git(main, 'remote', 'add', 'origin', box.path('origin'));
      for (const name of MIX_PROGRAMS) box.write(`bin/${name}`, '#!/bin/sh\n', 0o755);
      return Array.from({ length: 3 * scale }, (_, index) =>
        box.worktree(main, `app/.worktrees/w${index}`),
      )[0];
    });
    await boxes[0].ok(['init'], { cwd: worktrees[0] });
    const empty = { type: 'command', command: process.execPath, args: [boxes[1].write('empty.cjs', '')] };
    boxes[1].write(
      'home/.claude/settings.json',
      JSON.stringify({ hooks: { PreToolUse: [{ hooks: [empty] }] } }),
    );

    const content = 'A line of forty bytes, as in some code.\n'.repeat(100 * scale);
    const write = (cwd, round) => ({
      name: 'Write',
      input: { file_path: join(cwd, `new/${round}.txt`), content },
    });
    const cases = [
      { what: 'a Write in its own worktree', target: 0.35, call: write },
      { what: '`ls src`', target: 0.35, call: () => bash('ls src') },
      { what: '`git log -1`', target: 0.5, call: () => bash('git log -1') },
      {
        what: 'a command that needs the parser',
        target: 1.8,
        call: () => bash('echo a >> "$PWD/src/b.txt"'),
      },
      {
        what: 'one that overwrites a file, with its save point',
        call: () => bash('echo a > "$PWD/src/b.txt"'),
      },
    ];
    const mix = (repeat) => MIX.map((command, at) => () => bash(command(`r${repeat}-${at}`)));
    const mixWithEdits = (repeat) =>
      mix(`e${repeat}`).flatMap((call, at) =>
        at % 4 === 0 ? [(cwd) => write(cwd, `e${repeat}-${at}`), call] : call,
      );
    const figures = [
      figure('the mean of a mix of real commands', 1, await meanAdded(boxes, worktrees, mix)),
      figure(
        'the same with a Write before every fourth, for each call',
        undefined,
        await meanAdded(boxes, worktrees, mixWithEdits),
      ),
    ];
    for (const { what, target, call } of cases) {
      const calls = Array.from({ length: ROUNDS }, () => call);
      figures.push(figure(what, target, (await addedTimes(boxes, worktrees, calls)).map(median)));
    }
    return [...figures, await largeWrite(boxes[0], worktrees[0], scale)];
  } finally {
    for (const box of boxes) box.remove();
  }
};

const figure = (what, target, [added, node]: number[]) => ({
  what: `Hooks: ${what}`,
  value: added / node,
  unit: 'x an empty Node hook',
  target,
  detail: `${added.toFixed(1)} against ${node.toFixed(1)} ms`,
});

/** The milliseconds that rootbound, and the empty hook, add to each call. */
async function addedTimes(boxes, worktrees, calls) {
  const [ours, baseline, bare] = await turnTimes(boxes, worktrees, calls);
  return [ours, baseline].map((times) => times.map((time, round) => time - bare[round]));
}

/** The mean over a list of calls. Each call counts with its median over several sessions. */
async function meanAdded(boxes, worktrees, callsFor) {
  const repeats = [];
  for (let repeat = 0; repeat < MIX_REPEATS; repeat++)
    repeats.push(await addedTimes(boxes, worktrees, callsFor(repeat)));
  return repeats[0].map((times, hook) =>
    mean(times.map((_, at) => median(repeats.map((one) => one[hook][at])))),
  );
}

async function largeWrite(box, cwd, scale) {
  const tool_input = { file_path: join(cwd, 'large.txt'), content: 'x'.repeat(1e6 * scale) };
  const input = JSON.stringify({ session_id: 's1', cwd, tool_name: 'Write', tool_input });
  // The gate leaves the rest of its input unread, which would fail a write to a pipe.
  const file = box.write('payload.json', input);
  const hook = (flag) => () =>
    runSync(box, 'sh', ['-c', `exec "$0" pre-tool-use ${flag} <"$1"`, hookLauncherPath(box.root), file]);
  const { gated, plain } = await interleaved(31, { gated: hook('--gate'), plain: hook('') });
  const detail = `${gated.toFixed(1)} against ${plain.toFixed(1)} ms`;
  return { what: 'Hooks: a Write of 1 MB', value: gated / plain, unit: 'x with no gate', target: 1, detail };
}

/** For each session, the milliseconds from the model's call to the next request. */
async function turnTimes(boxes, worktrees, calls) {
  const times = boxes.map((): number[] => []);
  const waiting = new Map<number, () => void>();
  let [turn, since] = [-1, 0];
  const arrive = (session: number) =>
    new Promise<void>((go) => {
      if (turn >= 0) times[session].push(performance.now() - since);
      waiting.set(session, go);
      if (waiting.size < boxes.length) return;
      if (++turn === calls.length * boxes.length) return waiting.forEach((release) => release());
      const next = turn % boxes.length;
      // The client that has just answered is still writing its transcript.
      setTimeout(() => {
        const release = waiting.get(next);
        waiting.delete(next);
        since = performance.now();
        release();
      }, 30);
    });
  const runs = await Promise.all(
    boxes.map((box, session) => {
      const cwd = worktrees[session];
      const steps = Array.from({ length: calls.length + 1 }, (_, round) => async () => {
        await arrive(session);
        return calls[round]?.(cwd, `${round}`) ?? 'done';
      });
      const env = { PATH: `${box.path('bin')}:${box.env.PATH}` };
      return runClaude(box, { cwd, env, steps, allow: ['Bash', 'Write'], timeoutMs: 600_000 });
    }),
  );
  assert.deepEqual(
    runs.flatMap((run) => run.calls.filter(({ isError }) => isError)),
    [],
  );
  return times;
}
