import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { takeBarrier } from '../../lib/store/barrier.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, slugPath, startSession } from '../support/stores.ts';

async function removedWorktree(t) {
  const box = createSandbox(t);
  const app = box.repo('app');
  const far = box.worktree(app, 'far');
  const session = claudeSession(box, box.folder(join(far, 'sub')));
  await startSession(box, session);
  box.git(app, 'worktree', 'remove', '--force', far);
  const hook = (name: string, id = 'another') =>
    box.hook(name, { session_id: id, cwd: app, transcript_path: slugPath(box, app, `${id}.jsonl`) });
  return { box, app, session, hook, isHome: () => fs.existsSync(slugPath(box, app, `${session.id}.jsonl`)) };
}

for (const trigger of ['session-start', 'session-end', 'prune']) {
  test(`${trigger} brings the sessions of a removed worktree home`, async (t) => {
    const { box, hook, isHome } = await removedWorktree(t);
    await (trigger === 'prune' ? box.ok(['prune']) : hook(trigger));
    assert.ok(isHome());
  });
}

test('nothing happens by itself to a session that is starting or live, with the setting off, or after an undo', async (t) => {
  const { box, app, session, hook, isHome } = await removedWorktree(t);
  await hook('session-start', session.id);
  const live = box.write(
    `home/.claude/sessions/${process.pid}.json`,
    JSON.stringify({ sessionId: session.id }),
  );
  await hook('session-start');
  fs.rmSync(live);
  const setting = box.write('app/.rootbound.json', '{"carry": {"removedWorktrees": false}}');
  await hook('session-start');
  await box.ok(['prune']);
  assert.ok(!isHome());

  fs.rmSync(setting);
  await hook('session-start');
  assert.ok(isHome());
  await box.ok(['undo', '-C', app]);
  await hook('session-start');
  assert.ok(!isHome());
});

test('hooks go on, and say nothing, while a carry holds the barrier', async (t) => {
  const { box, hook, isHome } = await removedWorktree(t);
  const barrier = takeBarrier(box.root, 'carry');
  const { status, reply } = await hook('session-start');
  const second = await box.rootbound(['carry', '--apply', '-C', 'app']);
  barrier.release();
  assert.deepEqual([status, reply, isHome()], [0, {}, false]);
  assert.match(second.stderr, /A carry is at work/);
});

for (const trigger of ['session-start', 'prune', 'carry', 'mv and prune']) {
  test(`a worktree that was only ever seen during a carry is not forgotten by ${trigger}`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    await startSession(box, claudeSession(box, app));
    const session = claudeSession(box, box.worktree(app, 'far'));
    const barrier = takeBarrier(box.root, 'carry');
    await startSession(box, session);
    barrier.release();
    box.git(app, 'worktree', 'remove', '--force', session.cwd);

    const home = trigger === 'mv and prune' ? box.path('shop') : app;
    if (home !== app) await box.ok(['mv', app, home]);
    if (trigger === 'session-start') await startSession(box, claudeSession(box, app));
    else await box.ok(trigger === 'carry' ? ['carry', '--apply', '-C', app] : ['prune']);
    assert.ok(fs.existsSync(slugPath(box, home, `${session.id}.jsonl`)));
    assert.deepEqual(fs.readdirSync(join(box.config, 'rootbound/deferred')), []);
  });
}

test('a worktree that git still lists is only unreachable, and is left alone', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const session = claudeSession(box, box.worktree(app, 'disk/far'));
  await startSession(box, session);
  box.git(app, 'worktree', 'lock', session.cwd);
  fs.renameSync(box.path('disk'), box.path('unmounted'));
  await box.ok(['prune']);
  assert.match(await box.ok(['carry', '--apply', '-C', app]), /git still lists that worktree/);
  assert.match(
    (await box.rootbound(['carry', '--from', session.cwd, '--apply', '-C', app])).stderr,
    /git still lists/,
  );
  assert.ok(fs.existsSync(session.transcript));
});

test('a folder that is only missing from this branch is no removed worktree', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { 'README.md': '', 'packages/old/index.js': '' });
  claudeSession(box, join(app, 'packages/old'));
  box.git(app, 'rm', '-r', '--quiet', 'packages');
  assert.equal((await box.json(['carry', '--apply', '-C', app])).changed, 0);
});

test('with no record, a far worktree is suggested, and status --all finds its sessions', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  for (const name of ['unrelated', 'app-feature']) claudeSession(box, box.path('gone', name));
  assert.match((await box.json(['carry', '-C', app])).notes[0], /app-feature is gone, and had 1 session/);
  const { findings } = JSON.parse((await box.rootbound(['status', '--all', '--json'])).stdout);
  assert.equal(findings.filter(({ message }) => message.startsWith('Stranded')).length, 2);
  assert.equal(
    (await box.json(['carry', '--from', box.path('gone/app-feature'), '--apply', '-C', app])).counts.sessions,
    1,
  );
});

test('one carry mends a move and a worktree that was removed before it, and no hook starts it', async (t) => {
  const { box, app, session } = await removedWorktree(t);
  const shop = box.path('shop');
  fs.renameSync(app, shop);
  await box.hook('session-start', { session_id: 'another', cwd: shop });
  await box.ok(['prune']);
  assert.ok(fs.existsSync(session.transcript));
  await box.ok(['carry', '--apply', '-C', shop]);
  assert.ok(fs.existsSync(slugPath(box, shop, `${session.id}.jsonl`)));
  assert.equal((await box.json(['carry', '--apply', '-C', shop])).changed, 0);
});

test('a moved worktree is known by its entry in git, and a new one of the same name is not taken for it', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const [moved, removed] = ['far', 'done'].map((path) => claudeSession(box, box.worktree(app, path)));
  for (const session of [moved, removed]) await startSession(box, session);
  box.git(app, 'worktree', 'move', moved.cwd, box.path('near'));
  box.git(app, 'worktree', 'remove', removed.cwd);
  box.git(app, 'worktree', 'move', box.worktree(app, 'elsewhere/done'), box.path('anew'));
  const places = async () =>
    Object.fromEntries((await box.json(['sessions', '-C', app])).map(({ id, cwd }) => [id, cwd]));
  assert.match(await box.ok(['carry', '-C', 'near']), /near was moved from .*far/);
  await box.ok(['prune']);
  assert.deepEqual(await places(), { [moved.id]: box.path('near'), [removed.id]: app });
  assert.equal((await box.json(['carry', '-C', app])).changed, 0);
  await box.ok(['undo', '-C', 'near']);
  await box.ok(['prune']);
  assert.equal((await places())[moved.id], moved.cwd);
});

test('a moved worktree that no hook has seen is not guessed at, and the plan says how to follow it', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const { id, cwd, transcript } = claudeSession(box, box.worktree(app, 'app/trees/one'));
  box.write(transcript, box.read(transcript).replace('"main"', '"one"'));
  box.git(app, 'worktree', 'move', cwd, box.path('near'));
  const [, command] = /which has its branch.*\n(.*)/.exec(await box.ok(['carry', '-C', app]));
  await box.run('sh', ['-c', command]);
  assert.ok(fs.existsSync(slugPath(box, box.path('near'), `${id}.jsonl`)));
});

test('a removed worktree whose folder is back with a cache is still removed, and one taken for other work is not', async (t) => {
  const { box, app, session, hook, isHome } = await removedWorktree(t);
  box.write('far/sub/.cache/x', '');
  const notes = box.write('far/notes.txt', '');
  fs.utimesSync(session.transcript, new Date(), new Date(Date.now() + 1000));
  await hook('session-start');
  assert.ok(!isHome());
  fs.rmSync(notes);
  await hook('session-start');
  assert.ok(isHome());
  assert.ok(fs.existsSync(box.path('far/sub/.cache/x')));
  assert.equal((await box.json(['carry', '-C', app])).changed, 0);
});

test('a mistyped --from says that nothing is there, and suggests the likely path', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  claudeSession(box, box.path('old/app'));
  assert.match(
    await box.ok(['carry', '--from', 'old/app', '--apply', '-C', app]),
    /^There is nothing to carry from .*app\/old\/app\.[^]*is gone, and had 1 session/,
  );
});
