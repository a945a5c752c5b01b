import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

test('a second init changes nothing', async (t) => {
  const box = createSandbox(t);
  assert.equal((await box.json(['init'])).changed, true);
  const before = fingerprint(box.home);
  assert.equal((await box.json(['init'])).changed, false);
  assert.deepEqual(fingerprint(box.home), before);
  const linked = await box.run(box.path('home/.local/bin/rootbound'), ['init', '--json']);
  assert.equal(JSON.parse(linked.stdout).changed, false);
});
