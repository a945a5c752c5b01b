import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';
import { hookRecorded, launcher, packageCopy, runInstalledHook } from './support.ts';

/** Installs from a package and with a Node that are both gone afterwards. */
async function installThenLoseBoth(box) {
  const node = join(box.folder('old node'), 'node');
  fs.copyFileSync(process.execPath, node, fs.constants.COPYFILE_FICLONE);
  // A Node that was built with shared libraries finds them beside itself.
  fs.symlinkSync(join(process.execPath, '../../lib'), box.path('lib'));
  const installed = await box.run(node, [packageCopy(box, 'npx-cache'), 'init']);
  assert.equal(installed.status, 0, installed.stderr);
  for (const name of ['old node', 'npx-cache']) fs.rmSync(box.path(name), { recursive: true });
}

test('hooks and launcher outlive the npx cache and their Node', async (t) => {
  const box = createSandbox(t);
  await installThenLoseBoth(box);
  assert.equal((await runInstalledHook(box)).stdout, '');
  assert.ok(hookRecorded(box.config));
  const { findings } = JSON.parse((await box.run(launcher(box), ['status', '--json'])).stdout);
  assert.match(findings.find(({ topic }) => topic === 'launcher').message, /old node\/node is gone/);

  // This system's own Node must not be what the launchers find.
  for (const file of [launcher(box), join(box.config, 'rootbound/bin/hook')]) {
    box.write(file, box.read(file).replaceAll(/ \/(usr|opt)\//g, ' /nowhere/'));
  }

  await t.test('with only too old a Node on PATH, as under cron', async () => {
    box.write('bare/node', '#!/bin/sh\necho v18.20.4\n', 0o755);
    fs.symlinkSync(process.execPath, join(box.folder('home/.nvm/versions/node/v99.0.0/bin'), 'node'));
    const { stdout } = await box.run(launcher(box), ['prune', '--json'], { env: { PATH: box.path('bare') } });
    assert.deepEqual(JSON.parse(stdout).failures, []);
    fs.rmSync(box.path('home/.nvm'), { recursive: true });
  });

  await t.test('with no Node at all, a hook warns and lets the work through', async () => {
    const env = { PATH: box.path('bare') };
    const hook = await runInstalledHook(box, { env });
    assert.equal(hook.status, 0);
    assert.match(JSON.parse(hook.stdout).systemMessage, /Node 20\.19 or later was not found/);
    assert.equal((await box.run(launcher(box), ['prune', '--json'], { env })).status, 1);
  });
});

test('with its runtime gone a hook warns and lets the work through, and init mends it', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const runtimes = join(box.config, 'rootbound/runtime');
  fs.rmSync(join(runtimes, fs.readdirSync(runtimes)[0], 'dist'), { recursive: true });

  const hook = await runInstalledHook(box);
  assert.equal(hook.status, 0);
  assert.match(JSON.parse(hook.stdout).systemMessage, /installed copy is incomplete/);
  const gitHook = await box.run(join(box.config, 'rootbound/bin/hook'), ['pre-commit']);
  assert.deepEqual([gitHook.status, gitHook.stdout], [0, '']);
  assert.match(gitHook.stderr, /installed copy is incomplete/);

  const { findings } = await box.json(['status']);
  await box.run('sh', ['-c', findings.find(({ level }) => level === 'problem').next]);
  assert.equal((await runInstalledHook(box)).stdout, '');
  assert.ok(hookRecorded(box.config));
});

test('each launcher becomes Node, with no other program on its way, in a new home too', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  fs.renameSync(box.home, box.path('new home'));
  const probe = box.write('probe.cjs', 'console.error(process.ppid)');
  const env = { HOME: box.path('new home'), PATH: '/nowhere', NODE_OPTIONS: `--require ${probe}` };
  const hook = await runInstalledHook(box, { env }, 'new home/.claude/settings.json');
  const command = await box.run(box.path('new home/.claude/rootbound/bin/rootbound'), ['prune'], { env });
  assert.deepEqual([hook.stderr, command.stderr], [`${process.pid}\n`, `${process.pid}\n`]);
  assert.ok(hookRecorded(box.path('new home/.claude')));

  await box.ok(['init'], { env: { HOME: env.HOME } });
  assert.ok(fs.existsSync(box.path('new home/.local/bin/rootbound')), 'the link leads somewhere again');
});
