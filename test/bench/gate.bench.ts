// What the hooks add to a call in the real client, as a share of what one empty Node hook adds.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { hookLauncherPath } from '../../lib/install/launchers.ts';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { type Benchmark, interleaved, median, runSync } from './measure.ts';

const ROUNDS = 81;

/** Three sessions are open at once: with rootbound, with an empty Node hook, and with none. They take turns. */
export const measure: Benchmark = async (scale) => {
  const boxes = [createSandbox(), createSandbox(), createSandbox()];
  try {
    const worktrees = boxes.map((box) => {
      const main = box.repo('app', { 'src/a.txt': 'a\n' });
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
      { what: 'a command that needs the parser', target: 1.8, call: () => bash('echo a > "$PWD/src/b.txt"') },
    ];
    const figures = [];
    for (const { what, target, call } of cases) {
      const [ours, baseline, bare] = await turnTimes(boxes, worktrees, call);
      const [added, node] = [ours, baseline].map((times) =>
        median(times.map((time, round) => time - bare[round])),
      );
      figures.push({
        what: `Hooks: ${what}`,
        value: added / node,
        unit: 'x an empty Node hook',
        target,
        detail: `${added.toFixed(1)} against ${node.toFixed(1)} ms`,
      });
    }
    return [...figures, await largeWrite(boxes[0], worktrees[0], scale)];
  } finally {
    for (const box of boxes) box.remove();
  }
};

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
async function turnTimes(boxes, worktrees, call) {
  const times = boxes.map((): number[] => []);
  const waiting = new Map<number, () => void>();
  let [turn, since] = [-1, 0];
  const arrive = (session: number) =>
    new Promise<void>((go) => {
      if (turn >= 0) times[session].push(performance.now() - since);
      waiting.set(session, go);
      if (waiting.size < boxes.length) return;
      if (++turn === ROUNDS * boxes.length) return waiting.forEach((release) => release());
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
      const steps = Array.from({ length: ROUNDS + 1 }, (_, round) => async () => {
        await arrive(session);
        return round < ROUNDS ? call(cwd, `${round}`) : 'done';
      });
      return runClaude(box, { cwd, steps, allow: ['Bash', 'Write'], timeoutMs: 600_000 });
    }),
  );
  assert.deepEqual(
    runs.flatMap(({ calls }) => calls.filter(({ isError }) => isError)),
    [],
  );
  return times;
}
