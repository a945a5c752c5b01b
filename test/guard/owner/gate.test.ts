// The gate answers for Node, so it must hand on whatever the owner's rules would act on.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { passes, payloadOf, scriptFor } from '../../hooks/gate-project.ts';
import { createSandbox } from '../../support/sandbox.ts';

function project(t) {
  const box = createSandbox(t);
  const main = box.repo('app', { '.gitignore': 'node_modules\n', 'lib/package.json': '{}' });
  fs.symlinkSync('../lib', join(box.folder('app/node_modules'), 'lib'));
  const tree = box.worktree(main, join(main, 'trees/w'));
  const hook = async (payload) => (await box.hook(scriptFor(payload), payload)).reply;
  return { box, main, tree, hook };
}

test('in a checkout where the gate passes a test run', async (t) => {
  const { box, main, hook } = project(t);
  await hook(payloadOf(main, { command: 'pytest' }));
  assert.ok(passes(box, payloadOf(main, { command: 'pytest' })));
  for (const command of [
    'git add -A',
    'git commit -am all',
    'git -C trees/w reset --hard',
    'git worktree remove -f w',
    'git worktree move w ../w',
    'git ls-files -m | xargs git add',
    'git stash list; git stash pop',
    'find . -name a -delete',
    'grep -rl a . | xargs sed -i s/a/b/',
    'rm -rf trees',
    'npm ci',
    'npx pnpm install',
    'yarn',
    'pip3 install -e .',
    'uv sync',
    'virtualenv --clear .venv',
    '.venv/bin/pytest',
    'cd trees/w && pytest',
  ])
    await t.test(`it hands on: ${command}`, () => assert.ok(!passes(box, payloadOf(main, { command }))));
});

test('a session that has entered a worktree by an edit is told of borrowed code at its next command', async (t) => {
  const { box, main, tree, hook } = project(t);
  const session = { session_id: 's1', cwd: main };
  await box.hook('session-start', { ...session, hook_event_name: 'SessionStart', source: 'startup' });
  await hook(payloadOf(tree, { file_path: join(tree, 'new.js'), content: '' }));
  await box.hook('stop', { ...session, cwd: tree, hook_event_name: 'Stop' });
  const running = payloadOf(tree, { command: 'jest' });
  assert.ok(!passes(box, running));
  assert.match((await hook(running)).systemMessage, /^rootbound: .* lib leads to/);
  assert.ok(passes(box, running));
});
