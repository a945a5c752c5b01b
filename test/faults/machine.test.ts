// A full disk, a read-only root, a deleted cwd, no git, and a user who is not root.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { otherUser } from '../support/other-user.ts';
import { cli, createSandbox } from '../support/sandbox.ts';
import { busyProject, claudeSession, startSession, userFiles } from '../support/stores.ts';

const HOOKS = [
  'session-start',
  'user-prompt-submit',
  'pre-tool-use',
  'post-tool-use',
  'subagent-start',
  'stop',
  'session-end',
];
const mounts = {
  skip:
    (process.env.TEST_ISOLATED !== 'with-mounts' || process.getuid() !== 0) &&
    'needs root and a mount namespace',
};

/** A sandbox whose home is a small disk of its own. */
function onSmallDisk(t) {
  const box = createSandbox();
  const gitConfig = box.read('home/.gitconfig');
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', box.home]);
  t.after(() => {
    execFileSync('umount', [box.home]);
    box.remove();
  });
  box.write('home/.gitconfig', gitConfig);
  return box;
}

async function assertHooksLetThrough(box, cwd: string, cause?: RegExp, options = {}) {
  for (const name of HOOKS) {
    const payload = {
      session_id: `new-${name}`,
      cwd,
      tool_name: 'mcp__a__b',
      tool_use_id: 'toolu_1',
      tool_input: {},
    };
    const { status, reply } = await box.hook(name, payload, options);
    assert.deepEqual(
      [status, reply.decision, reply.hookSpecificOutput?.permissionDecision],
      [0, undefined, undefined],
      name,
    );
    assert.match(reply.systemMessage ?? '', cause ?? /^$/, name);
  }
}

for (const verb of ['mv', 'cp']) {
  test(
    `wherever the disk fills up during ${verb}, nothing is lost, and the same command finishes`,
    mounts,
    async (t) => {
      const box = onSmallDisk(t);
      await startSession(box, busyProject(box).sessions[0]);
      const files = () => Object.entries(userFiles(box)).filter(([name]) => !name.endsWith('published.json'));
      const before = files();
      await box.ok([verb, 'app', 'shop']);
      const after = files();
      let stoppedPartWay = 0;
      for (let freePages = 0, status = 1; status !== 0; freePages += 1 + Math.floor(freePages / 4)) {
        await box.ok(['undo', '-C', 'shop']);
        assert.deepEqual(files(), before);
        fs.rmSync(join(box.config, 'rootbound/carries'), { recursive: true });
        const { bavail, bsize } = fs.statfsSync(box.home);
        box.write('home/filler', Buffer.alloc((bavail - freePages) * bsize));
        const first = await box.rootbound([verb, 'app', 'shop']);
        fs.rmSync(box.path('home/filler'));
        status = first.status;
        if (status !== 0) assert.match(first.stderr, /no space left|disk is full|disk I\/O error/);
        if (first.stderr.includes('stopped part-way')) stoppedPartWay++;
        await box.ok([verb, 'app', 'shop']);
        assert.deepEqual(files(), after, `${freePages} pages free`);
      }
      assert.ok(stoppedPartWay > 0);
    },
  );
}

test('on a full disk hooks warn and let the work through, and once runs nothing', mounts, async (t) => {
  const box = onSmallDisk(t);
  const app = box.repo('app');
  box.folder(box.config);
  assert.throws(() => box.write('home/filler', Buffer.alloc(2 ** 21)), { code: 'ENOSPC' });
  await assertHooksLetThrough(box, app, /no space left/);
  assert.match(
    (await box.rootbound(['once', 'key', '--', 'touch', 'ran'])).stderr,
    /^rootbound: .*(no space|disk)/,
  );
  assert.ok(!fs.existsSync(box.path('ran')));
});

test('a read-only root is read, refuses a carry before any write, and stops no hook', mounts, async (t) => {
  const box = onSmallDisk(t);
  const { app, sessions } = busyProject(box);
  await startSession(box, sessions[0]);
  execFileSync('mount', ['-o', 'remount,ro', box.home]);
  const before = userFiles(box);
  assert.equal((await box.json(['sessions', '-C', app])).length, 5);
  assert.match((await box.rootbound(['mv', 'app', 'shop'])).stderr, /read-only file system/);
  await assertHooksLetThrough(box, app, /read-only file system/);
  assert.deepEqual(userFiles(box), before);
});

test('from a deleted folder, commands that need none work, and the others say why not', async (t) => {
  const box = createSandbox(t);
  claudeSession(box, box.repo('app'));
  const fromDeleted = (...words: string[]) =>
    box.run('sh', [
      '-c',
      'mkdir gone && cd gone && rmdir ../gone && exec "$@"',
      'sh',
      process.execPath,
      cli,
      ...words,
    ]);
  for (const words of [
    ['--help'],
    ['prune'],
    ['sessions', '--all'],
    ['mv', box.path('app'), box.path('shop')],
    ['sessions', '-C', box.path('shop')],
  ]) {
    const { status, stderr } = await fromDeleted(...words);
    assert.equal(status, 0, stderr);
  }
  for (const words of [['sessions'], ['carry'], ['mv', 'a', 'b']]) {
    assert.match((await fromDeleted(...words)).stderr, /^rootbound: The current folder has been deleted/);
  }
  await assertHooksLetThrough(box, box.path('gone'));
});

test('without git on PATH, a project with worktrees is still moved, and hooks still work', async (t) => {
  const box = createSandbox(t);
  busyProject(box);
  const options = { env: { PATH: box.folder('empty') } };
  assert.equal((await box.json(['mv', 'app', 'shop'], options)).counts.sessions, 5);
  assert.equal(box.git(box.path('far-app'), 'rev-parse', '--git-common-dir'), box.path('shop/.git'));
  const silenceOrUnsaved = /^$|^rootbound: No save point could be made of \S+: git is not on PATH\./;
  await assertHooksLetThrough(box, box.path('far-app'), silenceOrUnsaved, options);
});

test('a user who is not root installs, carries and undoes, and is refused where they may not write', (t) => {
  const box = createSandbox(t);
  const { sessions } = busyProject(box);
  fs.chmodSync(box.write('app/modules/cache/file', '').replace(/\/file$/, ''), 0o555);
  const run = otherUser(box);
  for (const words of [
    ['init', '-C', 'app'],
    ['cp', 'app', 'copy'],
    ['undo', '-C', 'copy'],
    ['once', 'key', '--', 'true'],
    ['prune'],
  ]) {
    const { status, stderr } = run(...words);
    assert.equal(status, 0, `${words.join(' ')}: ${stderr}`);
  }
  assert.ok(!fs.existsSync(box.path('copy')));
  fs.chmodSync(sessions[0].transcript, 0o400);
  const before = userFiles(box);
  assert.match(
    run('mv', 'app', 'shop').stderr,
    /Cannot write to .*\.jsonl: permission is denied\. Nothing was changed/,
  );
  assert.deepEqual(userFiles(box), before);
  fs.chmodSync(box.path('app/modules/cache'), 0o755);
});
