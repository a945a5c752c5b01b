import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cli, createSandbox, fingerprint } from '../support/sandbox.ts';
import { hookRecorded, runInstalledHook, SETTINGS } from './support.ts';

const MINE = '{ "model": "opus" }';

const leftovers = (box) =>
  Object.keys(fingerprint(box.home)).filter((name) => name.includes('rootbound-tmp'));

test('an init that is killed while it copies leaves the settings alone, and the next one finishes', async (t) => {
  const box = createSandbox(t);
  box.write(SETTINGS, MINE);
  const killer = box.write(
    'kill.cjs',
    `const fs = require('node:fs');
    const { renameSync } = fs;
    let left = 5;
    fs.renameSync = (...paths) => (left-- > 0 ? renameSync(...paths) : process.kill(process.pid, 'SIGKILL'));
    require('node:module').syncBuiltinESMExports();`,
  );
  assert.equal((await box.run(process.execPath, ['--require', killer, cli, 'init'])).signal, 'SIGKILL');
  assert.equal(box.read(SETTINGS), MINE);
  assert.equal((await box.rootbound(['status', '--check'])).status, 1);
  await box.ok(['init']);
  await runInstalledHook(box);
  assert.ok(hookRecorded(box.config));
  assert.deepEqual(leftovers(box), []);
});

test('when the runtime does not fit on the disk, init says so and installs no hook', async (t) => {
  const box = createSandbox(t);
  box.write(SETTINGS, MINE);
  const limited = await box.run('sh', [
    '-c',
    'ulimit -f 200; exec "$@"',
    'sh',
    process.execPath,
    cli,
    'init',
  ]);
  assert.equal(limited.status, 1);
  assert.ok(limited.stderr.includes(join(box.config, 'rootbound/runtime')), limited.stderr);
  assert.match(limited.stderr, /file too large/);
  assert.equal(box.read(SETTINGS), MINE);
  assert.deepEqual(leftovers(box), []);
});

test('without git, init still installs for the user, and names what is missing', async (t) => {
  const box = createSandbox(t);
  const { status, stderr } = await box.rootbound(['init'], {
    cwd: box.repo('app'),
    env: { PATH: '/nowhere' },
  });
  assert.equal(status, 1);
  assert.match(stderr, /git is not on PATH/);
  await runInstalledHook(box);
  assert.ok(hookRecorded(box.config));
});

test('a damaged install record is written again', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  fs.truncateSync(join(box.config, 'rootbound/install.json'), 20);
  assert.equal((await box.rootbound(['status', '--check'])).status, 1);
  await box.ok(['init']);
  await box.ok(['status', '--check']);
});

test('a root that holds a clone named rootbound is refused, and the clone is untouched', async (t) => {
  const box = createSandbox(t);
  box.repo('src/rootbound', { 'bin/rootbound': 'source' });
  const before = fingerprint(box.dir);
  for (const args of [['init'], ['uninstall', '--purge']]) {
    const { status, stderr } = await box.rootbound([...args, '--root', 'src']);
    assert.equal(status, 1);
    assert.match(stderr, /src\/rootbound is a project/);
  }
  assert.deepEqual(fingerprint(box.dir), before);
});
