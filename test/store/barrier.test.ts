import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isHeldByCarry, takeBarrier } from '../../lib/store/barrier.ts';
import { createSandbox, eventually, repository } from '../support/sandbox.ts';

async function holder(box, kind, holdMs) {
  const code = `import { takeBarrier } from './lib/store/barrier.ts';
    const barrier = takeBarrier(${JSON.stringify(box.root)}, '${kind}');
    console.log('held'); setTimeout(barrier.release, ${holdMs});`;
  const started = box.start(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', code], {
    cwd: repository,
  });
  await eventually(() => started.output.stdout.includes('held'), 'the barrier to be taken');
  return started;
}

test('a carry keeps out carries and writers, and its barrier dies with it', async (t) => {
  const box = createSandbox(t);
  const { child, done } = await holder(box, 'carry', 600_000);
  assert.throws(() => takeBarrier(box.root, 'carry'), isHeldByCarry);
  assert.throws(() => takeBarrier(box.root, 'writer'), isHeldByCarry);
  child.kill('SIGKILL');
  await done;
  takeBarrier(box.root, 'carry').release();
});

test('a registry writer is waited for, not mistaken for a carry', async (t) => {
  const box = createSandbox(t);
  const { done } = await holder(box, 'writer', 700);
  takeBarrier(box.root, 'writer').release();
  assert.equal((await done).status, 0);
});
