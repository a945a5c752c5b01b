import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, jsonLines } from '../support/stores.ts';

test("sessions lists all checkouts in whole rows, leaves out a nested repository's, and prints prompts as text", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  claudeSession(box, box.repo('app/vendor/other'));
  claudeSession(box, app, { id: 'aaaaaaaa-1', prompt: `\u001B[2Jwipe\n${'界'.repeat(99)}` });
  claudeSession(box, box.worktree(app, 'app/trees/x'), {
    id: 'aaaaaaaa-2',
    rest: jsonLines([{ type: 'custom-title', customTitle: 'Named' }]),
  });
  const lines = (await box.ok(['sessions', '-C', 'app/trees/x'])).split('\n');
  assert.deepEqual(lines, [
    'ID          AGENT   AGE  CHECKOUT  BRANCH  TITLE',
    'aaaaaaaa-2  claude  1d   trees/x   main    Named',
    `aaaaaaaa-1  claude  1d   .         main    \\u001b[2Jwipe ${'界'.repeat(99)}`,
    '',
  ]);
});

test('resume says why it cannot go on', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const refusal = async (...words: string[]) =>
    (await box.rootbound(['resume', ...words, '-C', app], { env: { PATH: box.folder('empty') } })).stderr;
  assert.match(await refusal(), /has no session to resume/);
  for (const id of ['ab1', 'ab2']) claudeSession(box, app, { id });
  claudeSession(box, box.path('gone'), { id: 'lost' });
  assert.match(await refusal('zz'), /No session's id starts with zz/);
  assert.match(await refusal('ab'), /fits several sessions/);
  assert.match(await refusal('lost'), /which is gone[^]*carry --from/);
  assert.match(await refusal('ab1'), /claude is not on PATH/);
});
