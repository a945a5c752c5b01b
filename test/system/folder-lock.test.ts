import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { withFolderLock } from '../../lib/system/folder-lock.ts';
import { pause } from '../../lib/system/process.ts';
import { createSandbox, eventually, repository } from '../support/sandbox.ts';

test('a lock is kept fresh while its holder is busy', (t) => {
  const file = createSandbox(t).path('shared.json');
  withFolderLock(file, () => {
    fs.utimesSync(`${file}.lock`, 0, 0);
    for (const deadline = Date.now() + 60_000; fs.statSync(`${file}.lock`).mtimeMs === 0; pause(50))
      assert.ok(Date.now() < deadline, 'The lock was never refreshed.');
  });
  assert.ok(!fs.existsSync(`${file}.lock`));
});

test('the lock of a holder that was killed is no longer refreshed', async (t) => {
  const box = createSandbox(t);
  const file = box.path('shared.json');
  const script = `import('./lib/system/folder-lock.ts').then(({ withFolderLock }) =>
    withFolderLock(process.argv[1], () => process.kill(process.pid, 'SIGKILL')))`;
  const { signal } = await box.run(process.execPath, ['--import', 'tsx', '-e', script, file], {
    cwd: repository,
  });
  assert.deepEqual([signal, fs.existsSync(`${file}.lock`)], ['SIGKILL', true]);
  const keepers = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(`${file}.lock`);
  await eventually(() => !keepers(), 'the shell that refreshes it to end');
});
