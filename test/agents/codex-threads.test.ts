// Codex ends with or without a -wal file beside its database, as its shutdown happens to go.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readThreads } from '../../lib/agents/codex/sessions/threads.ts';
import { connect } from '../../lib/system/sqlite.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { codexRows, codexSession } from '../support/stores.ts';

const READERS = [
  ['sessions', '-C', 'app'],
  ['sessions', '--all'],
  ['status', '-C', 'app'],
  ['carry', '-C', 'app'],
  ['mv', 'app', 'shop', '--dry-run'],
  ['cp', 'app', 'shop', '--dry-run'],
];

function projectWithThread(t) {
  const box = createSandbox(t);
  const app = box.repo('app');
  codexSession(box, app);
  return { box, app, store: join(box.home, '.codex') };
}

test('reading leaves a cleanly closed Codex database as it was', async (t) => {
  const { box, app, store } = projectWithThread(t);
  const before = fingerprint(store);
  for (const command of READERS) {
    await box.ok(command);
    assert.deepEqual(fingerprint(store), before, command.join(' '));
  }
  // A program that goes on running lets go of it too.
  assert.equal(readThreads(box.root).rows[0].cwd, app);
  assert.deepEqual(fingerprint(store), before);
});

test('reading sees the rows in a -wal file that Codex left, and does not fold it in', async (t) => {
  const { box, store } = projectWithThread(t);
  const database = connect(join(store, 'state_5.sqlite'));
  database.exec(`UPDATE threads SET sandbox_policy = '"only in the log"'`);
  const env = { CODEX_HOME: box.path('left') };
  await box.run('cp', ['-R', store, env.CODEX_HOME]);
  database.close();

  const before = fingerprint(env.CODEX_HOME, /-shm$/);
  assert.ok('state_5.sqlite-wal' in before);
  for (const command of READERS) {
    await box.ok(command, { env });
    assert.deepEqual(fingerprint(env.CODEX_HOME, /-shm$/), before, command.join(' '));
  }
  const { rows } = readThreads({ ...box.root, env: { ...box.env, ...env } });
  assert.equal(rows[0].sandbox_policy, '"only in the log"');
});

test("a move and its undo leave no side files by Codex's database", async (t) => {
  const { box, app, store } = projectWithThread(t);
  const shop = box.path(`o'brien's "shöp"`);
  for (const [command, cwd] of [
    [['mv', app, shop], shop],
    [['undo', '-C', shop], app],
  ] as const) {
    await box.ok([...command]);
    assert.deepEqual(fs.readdirSync(store).sort(), ['sessions', 'state_5.sqlite']);
    assert.equal(codexRows(box)[0].cwd, cwd);
  }
});
