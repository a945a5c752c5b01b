import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';

test('the client under test sees only the scratch home and the scripted API', async (t) => {
  const box = createSandbox(t);
  const run = await runClaude(box, { cwd: box.repo('app'), steps: [bash('printenv HOME')] });
  assert.equal(run.status, 0, run.stderr);
  assert.equal(run.calls[0].result, box.home);
});
