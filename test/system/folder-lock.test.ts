import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { withFolderLock } from '../../lib/system/folder-lock.ts';
import { pause } from '../../lib/system/process.ts';
import { createSandbox } from '../support/sandbox.ts';

test('a lock is kept fresh while its holder is busy', (t) => {
  const file = createSandbox(t).path('shared.json');
  withFolderLock(file, () => {
    fs.utimesSync(`${file}.lock`, 0, 0);
    for (const deadline = Date.now() + 60_000; fs.statSync(`${file}.lock`).mtimeMs === 0; pause(50))
      assert.ok(Date.now() < deadline, 'The lock was never refreshed.');
  });
  assert.ok(!fs.existsSync(`${file}.lock`));
});
