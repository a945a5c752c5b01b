import assert from 'node:assert/strict';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { readCwd } from '../../lib/store/cwd-records.ts';
import { createSandbox } from '../support/sandbox.ts';
import { threeCheckouts } from './calls.ts';

const box = createSandbox({ after });
const { main, inner, outer } = threeCheckouts(box);

async function edit(cwd, path, tool = 'Write') {
  const input = { [tool === 'NotebookEdit' ? 'notebook_path' : 'file_path']: path };
  const payload = {
    hook_event_name: 'PreToolUse',
    session_id: basename(cwd),
    cwd,
    tool_name: tool,
    tool_input: input,
  };
  const { status, reply } = await box.hook('pre-tool-use', payload);
  assert.equal(status, 0);
  const { permissionDecision: decision, permissionDecisionReason: reason } = reply.hookSpecificOutput ?? {};
  return { decision, reason, warning: reply.systemMessage };
}

const PASSES = { decision: undefined, reason: undefined, warning: undefined };

function configure(t, settings) {
  const file = box.write(join(main, '.rootbound.json'), JSON.stringify({ editGuard: settings }));
  t.after(() => fs.rmSync(file, { force: true }));
}

test('an edit from a worktree into another checkout is denied, with the path that was probably meant', async () => {
  for (const [tool, other] of [
    ['Write', main],
    ['Edit', outer],
    ['NotebookEdit', main],
  ]) {
    const { decision, reason } = await edit(join(inner, 'src'), join(other, 'src/new.txt'), tool);
    assert.equal(decision, 'deny');
    assert.ok(reason.includes(`meant ${inner}/src/new.txt\n`), reason);
  }
  assert.equal(readCwd(box.root, { sessionId: 'src' }), join(inner, 'src'));
});

test('a relative path, a symlink or an ignored parent folder does not get round it', async () => {
  fs.symlinkSync(join(main, 'src/missing.txt'), join(outer, 'link.txt'));
  for (const path of [
    '../app/src/a.txt',
    '~/../app/src/a.txt',
    join(outer, 'link.txt'),
    join(inner, 'src/a.txt'),
  ]) {
    assert.equal((await edit(outer, path)).decision, 'deny', path);
  }
});

test('its own files, ignored files, other projects and edits from main pass', async () => {
  const paths = [
    join(inner, 'x'),
    join(main, '.env'),
    join(main, '.git/info/exclude'),
    join(box.repo('other'), 'x'),
  ];
  for (const path of paths) assert.deepEqual(await edit(inner, path), PASSES, path);
  assert.deepEqual(await edit(main, join(outer, 'src/a.txt')), PASSES);
});

test('the settings choose ask or off', async (t) => {
  configure(t, { mode: 'ask' });
  assert.equal((await edit(inner, join(main, 'x'))).decision, 'ask');
  configure(t, { mode: 'off' });
  assert.deepEqual(await edit(inner, join(main, 'x')), PASSES);
});

test('globs allow paths, relative to the other checkout or absolute', async (t) => {
  configure(t, { allow: ['notes/', './**/*.md', `${outer}/**`] });
  for (const path of [join(main, 'notes/a/b'), join(main, '.plans/a.md'), join(outer, 'x')]) {
    assert.deepEqual(await edit(inner, path), PASSES, path);
  }
  assert.equal((await edit(inner, join(main, 'src/a.txt'))).decision, 'deny');
});

test('a setting that is wrong warns, and takes its default', async (t) => {
  configure(t, { mode: 'never' });
  const { decision, warning } = await edit(inner, join(main, 'x'));
  assert.equal(decision, 'deny');
  assert.match(warning, /\.rootbound\.json: "editGuard\.mode".*default/);
});
