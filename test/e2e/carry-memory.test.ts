// What the real client's model is told about its memory after a carry.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { registerSession } from '../../lib/sessions/register.ts';
import { exportFrom, importInto, repair, transfer } from '../support/carries.ts';
import { claudeCommand, runClaude } from '../support/claude.ts';
import { twoMachines } from '../support/machines.ts';
import { createSandbox } from '../support/sandbox.ts';
import { slugPath } from '../support/stores.ts';

const write = (file_path: string, content: string) => ({ name: 'Write', input: { file_path, content } });

/** The memory folders that a plain `--continue` names to the model. */
async function foldersNamed(box, cwd: string) {
  const run = await runClaude(box, { cwd, args: ['--continue'] });
  assert.ok(run.sent('THE-LAST-TURN'), run.stderr);
  return [...new Set(JSON.stringify(run.requests.at(-1)).match(/\/[\w/.-]+\/projects\/[\w-]+\/memory/g))];
}

test('a plain --continue is told the new memory folder after cp, mv and import', async (t) => {
  const { desktop, laptop } = twoMachines(t);
  const [app, copy, shop] = [desktop.project, desktop.path('copy'), desktop.path('shop')];
  const far = desktop.worktree(app, 'far');
  desktop.write(slugPath(desktop, app, 'memory/MEMORY.md'), '- A fact\n');
  for (const cwd of [app, far]) await runClaude(desktop, { cwd, steps: ['THE-LAST-TURN'] });
  await importInto(laptop, laptop.project, (await exportFrom(desktop, app)).file);
  await transfer(desktop, 'copy', app, copy);
  await transfer(desktop, 'move', app, shop);
  for (const [box, cwd, project] of [
    [desktop, copy, copy],
    [desktop, shop, shop],
    [desktop, far, shop],
    [laptop, laptop.project, laptop.project],
  ] as const)
    assert.deepEqual(await foldersNamed(box, cwd), [slugPath(box, project, 'memory')], cwd);
});

test('a new project that has added to the old one’s index keeps only its own line', async (t) => {
  const box = createSandbox(t);
  const [app, old] = [box.repo('app'), box.path('app-old')];
  const index = box.write(slugPath(box, app, 'memory/MEMORY.md'), '- OLD-FACT\n');
  const talk = async (steps) => {
    const { sessionId: id } = await runClaude(box, { cwd: app, steps });
    registerSession(box.root, {
      agent: 'claude',
      id,
      cwd: app,
      transcript: slugPath(box, app, `${id}.jsonl`),
    });
  };
  await talk([]);
  fs.renameSync(app, old);
  box.repo('app', { other: '' });
  await talk([{ name: 'Read', input: { file_path: index } }, write(index, '- OLD-FACT\n- NEW-FACT\n')]);
  await repair(box, old);
  assert.deepEqual(
    [old, app].map((project) => box.read(slugPath(box, project, 'memory/MEMORY.md'))),
    ['- OLD-FACT\n', '- NEW-FACT\n'],
  );
});

test('a rewind after an import restores the code, and leaves an ignored file alone', async (t) => {
  const { desktop, laptop } = twoMachines(t, { 'a.txt': 'first', '.gitignore': '.env\n' });
  const env = { CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING: '1' };
  desktop.write(join(desktop.project, '.env'), 'A=1\nKEY=2\n');
  const steps = ['.env', 'a.txt'].flatMap((name) => {
    const file_path = join(desktop.project, name);
    return [{ name: 'Read', input: { file_path } }, write(file_path, 'changed')];
  });
  const { sessionId: id } = await runClaude(desktop, { cwd: desktop.project, env, steps });
  const { file, notes } = await exportFrom(desktop, desktop.project);
  assert.match(notes, /Left out: the rewind copies .*\.env\.\nWarning: .*whole of .*\.env/);
  await importInto(laptop, laptop.project, file);
  const paths = ['.env', 'a.txt'].map((name) => laptop.write(join(laptop.project, name), 'of the laptop'));
  const transcript = laptop.read(slugPath(laptop, laptop.project, `${id}.jsonl`));
  const [, turn] = /"file-history-snapshot","messageId":"([^"]+)/.exec(transcript);
  await claudeCommand(laptop, ['-p', '--resume', id, '--rewind-files', turn], { cwd: laptop.project, env });
  assert.deepEqual(paths.map(laptop.read), ['of the laptop', 'first']);
});
