import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { parse } from 'shell-quote';
import { bash, claudeCommand, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { startDaemon } from '../support/serve.ts';

const tool = (name: string, input: object) => ({ name: `mcp__rootbound__${name}`, input });

test('two real clients on one daemon each search and create in their own worktree', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await box.ok(['init'], { cwd: main });
  const [left, right] = [box.worktree(main, 'left'), box.worktree(main, 'app/right')];
  box.write(`${left}/own.ts`, 'export function onlyLeft() {}\n');
  box.write(`${right}/own.ts`, 'export function onlyRight() {}\n');
  const daemon = await startDaemon(box, main);
  const added = await claudeCommand(box, parse(daemon.command).slice(1) as string[], { cwd: main });
  assert.equal(added.status, 0, added.stderr);

  const steps = (own: string, other: string) => [
    tool('code_search', { query: own }),
    tool('code_search', { query: other }),
    tool('edit', { path: 'made.txt', new_string: own }),
  ];
  // One starts in its worktree. The other changes to it, which only the hooks can tell the daemon.
  const runs = await Promise.all([
    runClaude(box, { cwd: left, steps: steps('onlyLeft', 'onlyRight') }),
    runClaude(box, { cwd: main, steps: [bash('cd right'), ...steps('onlyRight', 'onlyLeft')] }),
  ]);
  for (const [{ calls, status, stderr }, top, symbol] of [
    [runs[0], left, 'onlyLeft'],
    [runs[1], right, 'onlyRight'],
  ] as const) {
    assert.equal(status, 0, stderr);
    const [own, other] = calls.slice(-3).map(({ result }) => result);
    assert.ok(own.startsWith(`repo_root: ${top}\n`), own);
    assert.ok(own.includes(`Definitions:\nown.ts:1: export function ${symbol}`), own);
    assert.match(other, /No hits/);
    assert.equal(box.read(`${top}/made.txt`), symbol);
  }
  assert.equal(fs.existsSync(`${main}/made.txt`), false);
});
