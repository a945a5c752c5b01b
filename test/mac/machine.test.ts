// Finder, a system without /proc, and a volume that a reboot has renumbered.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { otherDisk, twoDisks } from '../support/disks.ts';
import { geminiSession } from '../support/gemini-store.ts';
import { withMacPrograms, withoutProc } from '../support/mac.ts';
import { cli, createSandbox, eventually } from '../support/sandbox.ts';
import {
  busyProject,
  claudeSession,
  piSession,
  slugPath,
  startSession,
  userFiles,
} from '../support/stores.ts';

test("Finder's files in a copy do not keep it from being undone", async (t) => {
  const box = createSandbox(t);
  claudeSession(box, box.repo('app', { 'src/a.txt': 'a' }));
  const before = userFiles(box);
  await box.ok(['cp', 'app', 'new/copy']);
  for (const folder of ['new', 'new/copy', 'new/copy/src', slugPath(box, box.path('new/copy'))])
    box.write(join(folder, '.DS_Store'), '\0\0\0\x01Bud1');
  await box.ok(['undo', '-C', 'new/copy']);
  assert.deepEqual([userFiles(box), fs.existsSync(box.path('new'))], [before, false]);
});

test("Finder's files in the agents' folders are not carried, and keep nothing from being undone", async (t) => {
  const box = createSandbox(t);
  geminiSession(box, busyProject(box).app);
  function showEveryFolder() {
    for (const name of fs.readdirSync(box.home, { recursive: true, encoding: 'utf8' }))
      if (fs.statSync(join(box.home, name)).isDirectory())
        box.write(join(box.home, name, '.DS_Store'), randomUUID());
  }
  for (const command of ['cp app copy', 'undo -C copy', 'mv app shop', 'undo -C shop']) {
    showEveryFolder();
    assert.deepEqual((await box.json(command.split(' '))).notes, [], command);
  }
});

test("a carry gives the system's programs only options that macOS documents", twoDisks, async (t) => {
  const box = createSandbox(t);
  const { app } = busyProject(box);
  fs.chmodSync(box.path('home/.claude.json'), 0o660);
  const { env, misused, used } = withMacPrograms(box);
  await box.ok(['cp', app, 'copy'], { env });
  await box.ok(['mv', app, join(otherDisk(t), 'app')], { env });
  assert.deepEqual([misused(), used()], [[], ['cp', 'sync', 'xargs']]);
});

test('the cp that a carry has started does not outlive it', async (t) => {
  const box = createSandbox(t);
  box.repo('app');
  const { env } = withMacPrograms(box);
  const pidFile = box.write('tmp/pid', '');
  box.write('tmp/programs/cp', `#!/bin/sh\necho $$ >'${pidFile}'\nexec sleep 90\n`);
  const { child } = box.start(process.execPath, [cli, 'cp', 'app', 'copy'], { env });
  const pid = await eventually(() => box.read(pidFile).trim(), 'cp to start');
  child.kill('SIGKILL');
  const state = () => spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim();
  await eventually(() => /^(Z|$)/.test(state()), 'cp to end');
});

test('without /proc, a session file blocks mv only if its own client still has that pid', async (t) => {
  const box = createSandbox(t);
  const { id, cwd } = claudeSession(box, box.repo('app'));
  const { pid } = box.start('cat', []).child;
  const env = { PATH: process.env.PATH, TZ: 'Asia/Kathmandu', LC_ALL: 'C' };
  const started = execFileSync('ps', ['-o', 'lstart=', '-p', String(pid)], { env, encoding: 'utf8' }).trim();
  async function isLive(procStart: string | undefined, writtenMs = Date.now()) {
    const file = box.write(
      join(box.config, `sessions/${pid}.json`),
      JSON.stringify({ sessionId: id, cwd, procStart }),
    );
    fs.utimesSync(file, writtenMs / 1000, writtenMs / 1000);
    return (await box.rootbound(['mv', 'app', 'shop', '--dry-run'], withoutProc)).stderr.includes(
      `as pid ${pid}`,
    );
  }
  assert.deepEqual(
    [
      await isLive(started),
      await isLive(undefined),
      await isLive(undefined, 1e12),
      await isLive('Mon Jan  5 10:00:00 2015'),
    ],
    [true, true, false, false],
  );
});

for (const TZ of ['Pacific/Kiritimati', 'Pacific/Honolulu']) {
  test(`without /proc, in the zone ${TZ}, a running pi has just the session that it has written`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    const [old, current] = [piSession(box, app), piSession(box, app)];
    const pi = box.start(
      process.execPath,
      ['-e', "process.title = 'pi'; console.log('up'); process.stdin.resume()"],
      { cwd: app },
    );
    await eventually(() => pi.output.stdout, 'pi to start');
    const now = Date.now() / 1000;
    fs.utimesSync(old.transcript, now - 3600, now - 3600);
    fs.utimesSync(current.transcript, now + 5, now + 5);
    const listed = await box.json(['sessions', '-C', app], { env: { ...withoutProc.env, TZ } });
    assert.deepEqual(
      listed.filter(({ live }) => live).map(({ id }) => id),
      [current.id],
    );
  });
}

test('a plain mv is known as a move after its volume has been renumbered', async (t) => {
  const box = createSandbox(t);
  const session = claudeSession(box, box.repo('app'));
  await startSession(box, session);
  for (const file of ['app/.git/rootbound/published.json', join(box.config, 'rootbound/registry.json')])
    box.write(
      file,
      box.read(file).replace(/("device": ?")/g, (start) => `${start}7`),
    );
  fs.renameSync(box.path('app'), box.path('shop'));
  await box.ok(['carry', '--apply', '-C', 'shop']);
  assert.deepEqual(
    [(await box.json(['sessions', '-C', 'shop'])).length, fs.existsSync(session.transcript)],
    [1, false],
  );
});
