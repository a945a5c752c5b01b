// The real client makes the schema, once. The rows are written here.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { before as beforeAll, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { remoteName } from '../../lib/agents/opencode/sessions/place.ts';
import { readJournals } from '../../lib/carry/journal.ts';
import { registerCheckout } from '../../lib/sessions/register.ts';
import { connect, query } from '../../lib/system/sqlite.ts';
import { createGitBox } from '../support/commits.ts';
import { killedAfter } from '../support/kill.ts';
import { twoMachines } from '../support/machines.ts';
import { opencodeProgram } from '../support/opencode.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

const SECRET = 'a-dummy-token';
const RULES = [
  { permission: 'bash', pattern: '*', action: 'allow' },
  { permission: 'question', pattern: '*', action: 'deny' },
];
let empty: Buffer;
let clock = 0;

const databaseOf = (box) =>
  join(box.env.XDG_DATA_HOME ?? join(box.home, '.local/share'), 'opencode/opencode.db');

beforeAll(async () => {
  const box = createSandbox();
  await box.run(opencodeProgram, ['db', 'SELECT 1']);
  sql(
    box,
    `INSERT INTO credential (id, label, value, time_created, time_updated) VALUES ('c', 'c', '${SECRET}', 1, 1)`,
  );
  empty = fs.readFileSync(databaseOf(box));
  box.remove();
});

function sql(box, text: string, ...parameters) {
  if (!fs.existsSync(databaseOf(box))) box.write(databaseOf(box), empty);
  const database = connect(databaseOf(box));
  try {
    return query(database, text, ...parameters);
  } finally {
    database.close();
  }
}

const newId = (prefix: string) =>
  `${prefix}_${String(++clock).padStart(12, '0')}${randomBytes(7).toString('hex')}`;

function addTurn(box, session: string, ...parts: object[]) {
  const message = newId('msg');
  sql(
    box,
    `INSERT INTO message VALUES (given(0), given(1), ${clock}, 1, '{"role":"user"}')`,
    message,
    session,
  );
  for (const part of parts)
    sql(
      box,
      'INSERT INTO part VALUES (given(0), given(1), given(2), 1, 1, given(3))',
      newId('prt'),
      message,
      session,
      JSON.stringify(part),
    );
}

function addSession(box, cwd: string, { parent = null, top = cwd } = {}) {
  const [id, project] = [newId('ses'), box.git(top, 'rev-list', '--max-parents=0', 'HEAD')];
  sql(
    box,
    `INSERT OR IGNORE INTO project (id, worktree, time_created, time_updated, sandboxes) VALUES ('${project}', given(0), 1, 1, '[]')`,
    top,
  );
  sql(
    box,
    `INSERT INTO session (id, project_id, parent_id, slug, directory, path, title, version, permission, share_url, time_created, time_updated)
     VALUES ('${id}', '${project}', given(0), 's', given(1), given(2), 'New session - today', '1', given(3), '${SECRET}', 1, ${Date.now() - 9000})`,
    parent,
    cwd,
    cwd.slice(top.length + 1),
    JSON.stringify(RULES),
  );
  addTurn(
    box,
    id,
    { type: 'text', text: 'What was said' },
    { type: 'patch', hash: 'h', files: [`${cwd}/a`] },
  );
  return id;
}

const dump = (box) => [
  sql(box, 'SELECT give(id, worktree) FROM project'),
  sql(
    box,
    'SELECT give(id, project_id, parent_id, directory, path, permission, revert, time_updated) FROM session',
  ),
  ...['message', 'part'].map((table) => sql(box, `SELECT give(id, session_id, data) FROM ${table}`)),
];

const sessionsIn = (box, cwd: string, columns = 'id') =>
  sql(box, `SELECT give(${columns}) FROM session WHERE directory = given(0)`, cwd);

const textUnder = (folder: string) =>
  Object.keys(fingerprint(folder))
    .map((name) => fs.readFileSync(join(folder, name), 'latin1'))
    .join('');

for (const [verb, kind] of [
  ['mv', 'opencode-cells'],
  ['cp', 'opencode-copy'],
]) {
  test(`${verb}, killed after its transaction, is finished by a rerun and undone, and its journal holds no secret`, async (t) => {
    const box = createSandbox(t);
    const [app, shop] = [box.repo('app'), box.path("it's a shop")];
    addSession(box, app, { parent: addSession(box, app) });
    addSession(box, box.folder('app/src'), { top: app });
    addSession(box, box.repo('app2', { other: '' }));
    const before = dump(box);
    assert.equal((await box.json([verb, app, shop])).counts.opencode, 2);
    const after = dump(box);
    const [[parent], [, ofChild]] = sessionsIn(box, shop, 'id, parent_id').sort(
      ([, a], [, b]) => Number(!!a) - Number(!!b),
    );
    assert.equal(ofChild, parent);
    assert.deepEqual(sessionsIn(box, `${shop}/src`, 'path'), [['src']]);
    assert.doesNotMatch(textUnder(box.config), new RegExp(`${SECRET}|What was said`));

    const killed = killedAfter(kind, readJournals(box.root, assert.fail)[0]);
    await box.ok(['undo', '-C', shop]);
    assert.deepEqual(dump(box), before);
    assert.equal((await box.rootbound([verb, app, shop], killed)).signal, 'SIGKILL');
    await box.ok([verb, app, shop]);
    assert.deepEqual(dump(box), after);
  });
}

test('the undo of a copy goes ahead when the original went on, and not when that is gone', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const id = addSession(box, app);
  await box.ok(['cp', app, 'copy']);
  addTurn(box, id, { type: 'text', text: 'more' });
  await box.ok(['undo', '-C', 'copy']);
  await box.ok(['cp', app, 'copy']);
  sql(box, 'DELETE FROM session WHERE id = given(0)', id);
  assert.match((await box.rootbound(['undo', '-C', 'copy'])).stderr, /later work in the session ses_/);
});

test('a second copy to a path that the first has left gets sessions of its own', async (t) => {
  const box = createSandbox(t);
  addSession(box, box.repo('app'));
  for (const command of ['cp app copy', 'mv copy kept', 'cp app copy']) await box.ok(command.split(' '));
  const listed = await box.json(['sessions', '--all']);
  assert.deepEqual(
    listed.map(({ cwd }) => cwd).sort(),
    ['app', 'copy', 'kept'].map((name) => box.path(name)),
  );
  assert.equal(listed[0].title, 'What was said');
});

test("a folder that leaves its repository changes project, and a newcomer's sessions stay", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  addSession(box, app);
  addSession(box, box.folder('app/part'), { top: app });
  await box.ok(['mv', 'app/part', 'part']);
  assert.deepEqual(sessionsIn(box, box.path('part'), 'project_id, path'), [
    ['global', box.path('part').slice(1)],
  ]);

  registerCheckout(box.root, app);
  fs.renameSync(app, box.path('shop'));
  const newcomer = addSession(box, box.repo('app', { other: '' }));
  await box.ok(['carry', '--apply', '-C', 'shop']);
  assert.deepEqual([sessionsIn(box, app), sessionsIn(box, box.path('shop')).length], [[[newcomer]], 1]);
});

test('the snapshots of a worktree that stays follow their repository, and a removed one names no file to delete', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  addSession(box, box.worktree(app, 'outside'));
  const alternates = box.write(
    join(databaseOf(box), '../snapshot/p/s/objects/info/alternates'),
    `${app}/.git/objects\n`,
  );
  await box.ok(['mv', app, 'shop']);
  assert.equal(box.read(alternates), `${box.path('shop')}/.git/objects\n`);
  box.git(box.path('shop'), 'worktree', 'remove', box.path('outside'));
  await box.ok(['carry', '--from', box.path('outside'), '--apply', '-C', 'shop']);
  assert.deepEqual(sql(box, `SELECT give(data ->> 'files') FROM part WHERE data ->> 'type' = 'patch'`), [
    ['[]'],
  ]);
});

test('a database with another schema, or none, is named and left alone', async (t) => {
  const { desktop, laptop, send } = twoMachines(t);
  addSession(desktop, desktop.project);
  sql(laptop, 'ALTER TABLE session RENAME COLUMN directory TO folder');
  const before = fingerprint(join(laptop.home, '.local'));
  assert.match((await send(desktop, laptop)).notes.join(), /opencode.db .* lacks session.directory/);
  assert.match(
    await laptop.ok(['mv', laptop.project, 'shop']),
    /opencode.db, because .* lacks session.directory/,
  );
  for (const command of ['sessions', 'resume', 'why HEAD', 'status', 'export out.tgz']) {
    const { stdout, stderr } = await laptop.rootbound([...command.split(' '), '-C', 'shop']);
    assert.match(stdout + stderr, /opencode.db,\s+because[^]*session.directory/, command);
  }
  assert.deepEqual(fingerprint(join(laptop.home, '.local')), before);
  laptop.write(databaseOf(laptop), 'damaged');
  assert.match(await laptop.ok(['mv', 'shop', 'store']), /opencode.db, because file is not a database/);
});

test('a bundle has no credential, share link or permission, and each import is undone row for row', async (t) => {
  const { desktop, laptop, pack, send } = twoMachines(t);
  const id = addSession(desktop, desktop.project);
  addSession(desktop, desktop.project, { parent: id });
  const packed = gunzipSync(fs.readFileSync(await pack(desktop))).toString();
  assert.match(packed, /What was said/);
  assert.doesNotMatch(packed, new RegExp(`${SECRET}|allow`));

  laptop.git(laptop.project, 'remote', 'set-url', 'origin', 'git@Example.com:team/app.git');
  const blank = dump(laptop);
  await send(desktop, laptop);
  const project = createHash('sha1').update('git-remote:example.com/team/app').digest('hex');
  assert.deepEqual(sessionsIn(laptop, laptop.project, 'project_id, permission')[0], [
    project,
    JSON.stringify(RULES.slice(1)),
  ]);
  const added = dump(laptop);
  addTurn(desktop, id, { type: 'text', text: 'more' });
  assert.equal((await send(desktop, laptop)).counts.extended, 1);
  for (const state of [added, blank]) {
    await laptop.ok(['undo', '-C', laptop.project]);
    assert.deepEqual(dump(laptop), state);
  }

  await send(desktop, laptop);
  addTurn(laptop, id, { type: 'text', text: 'later' });
  assert.match((await laptop.rootbound(['undo', '-C', laptop.project])).stderr, /later work/);
});

test('an answer that is being written travels once it has ended, and one that was cut off forks nothing', async (t) => {
  const { desktop, laptop, send } = twoMachines(t);
  const id = addSession(desktop, desktop.project);
  laptop.write(databaseOf(laptop), empty);
  const last = (table: string) => `rowid = (SELECT max(rowid) FROM ${table})`;
  function answer(box, text: string, time: object) {
    sql(
      box,
      `UPDATE message SET data = given(0) WHERE ${last('message')}`,
      JSON.stringify({ role: 'assistant', time }),
    );
    sql(box, `UPDATE part SET data = given(0) WHERE ${last('part')}`, JSON.stringify({ type: 'text', text }));
  }
  addTurn(desktop, id, {});
  answer(desktop, 'Half', {});
  await send(desktop, laptop);
  answer(desktop, 'Half and the rest', { completed: 2 });
  addTurn(desktop, id, {});
  answer(desktop, 'Killed', {});
  await send(desktop, laptop);
  assert.equal((await laptop.json(['sessions', 'the rest', '-C', laptop.project])).length, 1);

  addTurn(laptop, id, {});
  answer(laptop, 'On the laptop', { completed: 3 });
  assert.equal((await send(laptop, desktop)).counts.extended, 1);
  assert.equal((await send(desktop, laptop)).changed, 0);
});

test('a second clone on one machine gets its own sessions, once', async (t) => {
  const { desktop: box, pack } = twoMachines(t);
  addSession(box, box.project, { parent: addSession(box, box.project) });
  const [bundle, before] = [await pack(box), sessionsIn(box, box.project)];
  box.git(box.dir, 'clone', '--quiet', box.project, 'second');
  await box.ok(['import', bundle, '-C', 'second']);
  assert.equal((await box.json(['import', bundle, '-C', 'second'])).changed, 0);
  const rows = sessionsIn(box, box.path('second'), 'id, parent_id');
  assert.deepEqual(rows.map(([, parent]) => parent).filter(Boolean), [rows.find(([, parent]) => !parent)[0]]);
  assert.deepEqual(sessionsIn(box, box.project), before);
});

test('the database goes into no snapshot and no commit', async (t) => {
  const box = createGitBox(t);
  box.env.XDG_DATA_HOME = join(box.config, 'data');
  const app = await box.hookedRepo();
  const id = addSession(box, app);
  assert.match(
    (await box.rootbound(['snapshot', 'taken'])).stderr,
    /opencode.db holds credentials, and was left out/,
  );
  assert.ok(!textUnder(box.path('taken')).includes(SECRET));
  for (const content of [
    empty,
    JSON.stringify({ info: { id, slug: 's', projectID: 'p' }, messages: [] }, undefined, 2),
  ]) {
    box.write(join(app, 'saved'), content);
    assert.match(
      (await box.trySh(app, 'git add saved; git commit -m x')).stderr,
      /saved: a transcript of opencode/,
    );
  }
});

test('only a network remote names a project', () => {
  const remotes = ['https://me@Host.org/a/b.git/', 'ssh://git@host.org:22/a/b', 'file:///a/b', '/a/b', ''];
  assert.deepEqual(remotes.map(remoteName), [
    'host.org/a/b',
    'host.org/a/b',
    undefined,
    undefined,
    undefined,
  ]);
});
