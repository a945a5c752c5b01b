import assert from 'node:assert/strict';
import { test } from 'node:test';
import { guardEdit, openRoot } from '../../lib/index.ts';
import { runOnce } from '../../lib/ledger/once.ts';
import { createSandbox } from '../support/sandbox.ts';

function setAmbient(t, variables: Record<string, string>) {
  Object.assign(process.env, variables);
  t.after(() => Object.keys(variables).forEach((name) => delete process.env[name]));
}

test("the library's git gets the environment that was passed, and not the process's", async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const tree = box.worktree(main, 'tree');
  const ignoring = { XDG_CONFIG_HOME: box.path('xdg') };
  box.write('xdg/git/ignore', 'draft\n');
  assert.equal(
    await guardEdit(openRoot({ env: { ...box.env, ...ignoring } }), tree, [`${main}/draft`]),
    undefined,
  );
  setAmbient(t, ignoring);
  assert.equal((await guardEdit(box.root, tree, [`${main}/draft`])).decision, 'deny');
});

test('so does the command of a key', async (t) => {
  const box = createSandbox(t);
  setAmbient(t, { AMBIENT: 'leaked' });
  const root = openRoot({ env: { ...box.env, PASSED: 'given' } });
  const command: [string, ...string[]] = ['sh', '-c', 'printf %s "$PASSED$AMBIENT" >seen'];
  await runOnce(root, { key: 'k', command, cwd: box.dir, signal: new AbortController().signal });
  assert.equal(box.read('seen'), 'given');
});
