import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';
import { packageCopy } from './support.ts';

test("a newer package's status does not advise the init of the older install", async (t) => {
  const box = createSandbox(t);
  await box.run(process.execPath, [packageCopy(box, 'older', '0.0.1'), 'init']);
  box.folder('home/.codex');
  const { findings } = await box.json(['status']);
  await box.run('sh', ['-c', findings.find(({ message }) => message.startsWith('Codex')).next]);
  assert.equal((await box.json(['status'])).findings.find(({ topic }) => topic === 'launcher').level, 'ok');
});

test('help before a command gives the help of that command', async (t) => {
  const box = createSandbox(t);
  assert.equal(await box.ok(['help', 'init']), await box.ok(['init', '--help']));
});
