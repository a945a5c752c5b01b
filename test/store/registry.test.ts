import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readRegistry, registryFile } from '../../lib/store/registry.ts';
import { killedAt } from '../support/kill.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, startSession } from '../support/stores.ts';

const registered = (box) =>
  readRegistry(box.root).projects.flatMap(({ sessions }) => sessions.map(({ id }) => id));

test('transcripts are stored relative to the root and checkouts to the project, in private files', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const sessions = [app, box.worktree(app, 'app/nested'), box.worktree(app, 'far')].map((cwd) =>
    claudeSession(box, cwd),
  );
  for (const session of sessions) await startSession(box, session);
  const [project, ...others] = JSON.parse(box.read(registryFile(box.root))).projects;
  assert.deepEqual(
    [project.checkouts, others],
    [[{ path: '.' }, { path: 'nested' }, { path: box.path('far') }], []],
  );
  assert.deepEqual(
    project.sessions.map(({ transcript }) => join(box.config, transcript.path)),
    sessions.map(({ transcript }) => transcript),
  );
  assert.deepEqual(
    [registryFile(box.root), join(box.config, 'rootbound')].map((path) => fs.statSync(path).mode & 0o777),
    [0o600, 0o700],
  );
});

test('16 processes lose no update, and agree on one mark', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const sessions = Array.from({ length: 48 }, () => claudeSession(box, app));
  await Promise.all(
    Array.from({ length: 16 }, async (_, lane) => {
      for (const session of sessions.slice(3 * lane, 3 * lane + 3)) await startSession(box, session);
    }),
  );
  assert.deepEqual(new Set(registered(box)), new Set(sessions.map(({ id }) => id)));
  assert.deepEqual(
    readRegistry(box.root).projects.map(({ id }) => id),
    [JSON.parse(box.read('app/.git/rootbound/published.json')).id],
  );
});

test('a kill at any point of an update leaves the old registry or the new', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const kept = claudeSession(box, app);
  await startSession(box, kept);
  let at = 1;
  for (; ; at++) {
    const { id, transcript } = claudeSession(box, app);
    const { signal } = await box.hook(
      'stop',
      { session_id: id, cwd: app, transcript_path: transcript },
      killedAt(at),
    );
    assert.ok(readRegistry(box.root).damage === undefined && registered(box).includes(kept.id));
    if (signal === null) break;
  }
  assert.ok(at > 3);
  await box.ok(['prune']);
  assert.deepEqual(
    fs
      .readdirSync(join(box.config, 'rootbound'), { recursive: true })
      .filter((name) => String(name).endsWith('-tmp')),
    [],
  );
});

test('a damaged registry is set aside and rebuilt with a warning, and a newer one is left untouched', async (t) => {
  const box = createSandbox(t);
  const [earlier, session] = [claudeSession(box, box.repo('one')), claudeSession(box, box.repo('two'))];
  box.write(registryFile(box.root), '{"version":1,"projects":[{"pa');
  assert.equal((await box.json(['sessions', '--all'])).length, 2);
  const { reply } = await startSession(box, session);
  assert.equal(box.read(/set aside as (\S+)/.exec(reply.systemMessage)[1]), '{"version":1,"projects":[{"pa');
  assert.deepEqual(new Set(registered(box)), new Set([earlier.id, session.id]));

  box.write(registryFile(box.root), '{"version":2}');
  assert.match((await startSession(box, session)).reply.systemMessage, /format version 2/);
  assert.match((await box.rootbound(['mv', 'one', 'three'])).stderr, /format version 2/);
  assert.equal(box.read(registryFile(box.root)), '{"version":2}');
});

test('prune drops entries whose transcript is gone, and deletes none', async (t) => {
  const box = createSandbox(t);
  const [gone, stranded] = [claudeSession(box, box.repo('one')), claudeSession(box, box.repo('two'))];
  for (const session of [gone, stranded]) await startSession(box, session);
  fs.rmSync(gone.transcript);
  fs.rmSync(stranded.cwd, { recursive: true });
  await box.ok(['prune', '--dry-run']);
  assert.equal(registered(box).length, 2);
  await box.ok(['prune', '--older-than', '1ms']);
  assert.deepEqual([registered(box), fs.existsSync(stranded.transcript)], [[stranded.id], true]);
});
