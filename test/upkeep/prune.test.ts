import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';

function sessionRecord(box, root: string, name: string, ageInDays: number) {
  const file = box.write(join(root, 'rootbound/session_cwd', name), '/somewhere');
  const time = new Date(Date.now() - ageInDays * 86_400_000);
  fs.utimesSync(file, time, time);
  return file;
}

test('with nothing to do, prune says nothing and creates nothing', async (t) => {
  const box = createSandbox(t);
  assert.deepEqual(await box.rootbound(['prune']), { status: 0, signal: null, stdout: '', stderr: '' });
  assert.deepEqual(fs.readdirSync(box.config), []);
});

test("the crontab line of status prunes its root in cron's bare environment", async (t) => {
  const box = createSandbox(t);
  const root = box.path('100% a root');
  await box.ok(['init', '--root', root]);
  const [stale, fresh] = [sessionRecord(box, root, 'stale', 8), sessionRecord(box, root, 'fresh', 6)];
  const { crontab } = await box.json(['status', '--root', root]);
  // Cron ends the command at a bare %, and takes the backslash off an escaped one.
  const command = crontab
    .replace(/^(\S+ ){5}/, '')
    .split(/(?<!\\)%/)[0]
    .replaceAll('\\%', '%');
  const env = { PATH: '/usr/bin:/bin', TMPDIR: undefined, SHELL: '/bin/sh' };
  const result = await box.run('/bin/sh', ['-c', command], { cwd: box.home, env });
  assert.deepEqual([result.stdout, result.stderr], ['Dropped 1 session record.\n', '']);
  assert.deepEqual([stale, fresh].map(fs.existsSync), [false, true]);
});

test('--older-than needs a unit, and --dry-run only counts', async (t) => {
  const box = createSandbox(t);
  const record = sessionRecord(box, box.config, 'session', 3);
  for (const age of ['7', '-1d', 'soon', '1.2.3d', '']) {
    assert.equal((await box.rootbound(['prune', `--older-than=${age}`])).status, 2, age);
  }
  assert.equal(await box.ok(['prune', '--older-than', '2d', '--dry-run']), 'Would drop 1 session record.\n');
  assert.ok(fs.existsSync(record));
  await box.ok(['prune', '--older-than', '2 days']);
  assert.equal(fs.existsSync(record), false);
});

test('a file of a newer format is reported and untouched, and the rest is still pruned', async (t) => {
  const box = createSandbox(t);
  const record = sessionRecord(box, box.config, 'session', 8);
  const newer = ['install.json', 'registry.json'].map((name) =>
    box.write(join(box.config, 'rootbound', name), '{"version":2}'),
  );
  const { status, stderr } = await box.rootbound(['prune']);
  assert.equal(status, 1);
  for (const file of newer) {
    assert.ok(stderr.includes(`${file} has format version 2`), stderr);
    assert.equal(box.read(file), '{"version":2}');
  }
  assert.equal(fs.existsSync(record), false);
});

test("prune drops what a killed init left, and not a running one's", async (t) => {
  const box = createSandbox(t);
  const [dead, live] = [spawnSync('true').pid, process.pid].map((pid) =>
    box.write(join(box.config, `rootbound/runtime/.0.1.0-abc.${pid}.rootbound-tmp/package.json`), ''),
  );
  assert.equal(await box.ok(['prune']), 'Dropped 1 temporary file.\n');
  assert.deepEqual([dead, live].map(fs.existsSync), [false, true]);
});
