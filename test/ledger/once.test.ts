import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { cli, createSandbox, eventually } from '../support/sandbox.ts';

test('a finished key is not run again, and exits with the status that it recorded', async (t) => {
  const box = createSandbox(t);
  const words = ['once', '007', '--', 'sh', '-c', 'cat; echo "$1" >> log; exit 3', 'sh', '1e3'];
  const first = await box.rootbound(words, { input: 'in' });
  assert.deepEqual([first.status, first.stdout, first.stderr], [3, 'in', '']);
  assert.equal((await box.rootbound(words)).status, 3);
  assert.equal(box.read('log'), '1e3\n');
  assert.equal((await box.json(['slots', 'verify', '007'])).verdict, 'acknowledged');
  assert.match((await box.rootbound(['slots', 'release', '007'])).stderr, /--force/);
  await box.ok(['slots', 'release', '007', '--force']);
  assert.equal((await box.rootbound(['slots', 'verify', '007'])).status, 1);
});

test('a key that is running or was killed exits 75 until it is settled', async (t) => {
  const box = createSandbox(t);
  const running = box.start(process.execPath, [cli, 'once', 'k', '--', 'sh', '-c', 'echo on; exec cat']);
  await eventually(() => running.output.stdout, 'the command');
  const again = () => box.rootbound(['once', 'k', '--', 'touch', 'ran']);
  assert.match((await again()).stderr, /still running/);
  assert.match((await box.rootbound(['slots', 'release', 'k'])).stderr, /still running/);
  running.child.kill('SIGKILL');
  await running.done;
  assert.equal((await again()).status, 75);
  assert.match(await box.ok(['slots']), /once:k +UNKNOWN +sh/);
  await box.ok(['slots', 'settle', 'k', '--status', '4']);
  assert.equal((await again()).status, 4);
  assert.ok(!fs.existsSync(box.path('ran')));
});

test('a killed command is UNKNOWN, and one that never started leaves its key free', async (t) => {
  const box = createSandbox(t);
  assert.equal((await box.rootbound(['once', 'a', '--', 'sh', '-c', 'kill -9 $$'])).status, 75);
  assert.equal((await box.rootbound(['once', 'b', '--', 'no-such-program'])).status, 127);
  assert.equal((await box.rootbound(['once', 'b'])).status, 2);
  const stopped = box.start(process.execPath, [cli, 'once', 'c', '--', 'sh', '-c', 'echo on; exec cat']);
  await eventually(() => stopped.output.stdout, 'the command');
  stopped.child.kill('SIGTERM');
  assert.equal((await stopped.done).status, 75);
  const slots = await box.json(['slots', '--unknown']);
  assert.deepEqual(
    slots.map(({ slot }) => slot),
    ['once:a', 'once:c'],
  );
});
