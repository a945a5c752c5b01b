import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readJournals } from '../../lib/carry/journal.ts';
import { killAt, killedAt } from '../support/kill.ts';
import { createSandbox } from '../support/sandbox.ts';
import { busyProject, codexRows, startSession, userFiles } from '../support/stores.ts';

/** A short run kills at one in so many changes of the disk. */
const STRIDE = process.env.TEST_LONG ? 1 : 23;

/** A mark holds a random id and an inode. */
const state = (box) => ({
  files: Object.entries(userFiles(box)).filter(([name]) => !name.endsWith('published.json')),
  rows: codexRows(box),
});

/** Stands in for the ten seconds after which a killed holder's lock is taken over. */
function ageLocks(box) {
  for (const lock of [join(box.home, '.claude.json.lock'), join(box.config, 'history.jsonl.lock')]) {
    if (fs.existsSync(lock)) fs.utimesSync(lock, 0, 0);
  }
}

async function prepare(t, verb: string) {
  const box = createSandbox(t);
  const { app, sessions } = busyProject(box);
  await startSession(box, sessions[0]);
  const [command, undo] = [
    [verb, app, box.path('new/shop')],
    ['undo', '-C', box.path('new/shop')],
  ];
  const before = state(box);
  await box.ok(command);
  const after = state(box);
  const [journal] = readJournals(box.root, assert.fail);
  await box.ok(undo);
  assert.deepEqual(state(box), before);
  return { box, command, undo, before, after, journal };
}

for (const verb of ['mv', 'cp']) {
  test(`${verb}, killed at the end of each phase in turn, is finished by the same command`, async (t) => {
    const { box, command, undo, before, after, journal } = await prepare(t, verb);
    const kinds = journal.writes.map(({ kind }) => kind);
    for (const kind of [
      'append',
      'replace',
      'rehead',
      'mark',
      'registry',
      'claude-project',
      'claude-history',
      'codex-trust',
    ]) {
      assert.ok(kinds.includes(kind), kind);
    }
    for (let phase = 1; phase <= journal.phases.length; phase++) {
      const kind = `phase ${phase}`;
      assert.equal((await box.rootbound(command, killedAt(phase, 'progress'))).signal, 'SIGKILL', kind);
      assert.equal(readJournals(box.root, assert.fail).at(-1).state, 'applying');
      assert.equal((await box.json(command)).resumed, true);
      assert.deepEqual(state(box), after, kind);
      await box.ok(undo);
      assert.deepEqual(state(box), before, kind);
    }
  });

  test(`${verb} and its undo, killed in the middle of a write, are finished by the same command`, async (t) => {
    const { box, command, undo, before, after } = await prepare(t, verb);
    let kills = 0;
    for (let at = 1, killed = true; killed; at += STRIDE) {
      killed = false;
      for (const [words, again, expected] of [
        [command, command, after],
        [undo, ['undo'], before],
      ]) {
        if ((await box.rootbound(words, killedAt(at))).signal === 'SIGKILL') {
          [killed, kills] = [true, kills + 1];
          ageLocks(box);
          const last = readJournals(box.root, assert.fail).at(-1).state;
          if (words === command) await box.ok(command);
          else if (last !== 'undone') await box.ok(last === 'undoing' ? again : undo);
        }
        assert.deepEqual(state(box), expected, `${words[0]} at ${at}`);
      }
    }
    assert.ok(kills > 6);
  });
  test(`${verb}, killed in the middle of a write, is taken back by undo`, async (t) => {
    const { box, command, undo, before } = await prepare(t, verb);
    let undone = 0;
    for (let at = 1; (await box.rootbound(command, killedAt(at))).signal === 'SIGKILL'; at += STRIDE) {
      ageLocks(box);
      if (readJournals(box.root, assert.fail).at(-1).state !== 'undone') {
        await box.ok(fs.existsSync(command[2]) ? undo : ['undo', '-C', command[1]]);
        undone++;
      }
      assert.deepEqual(state(box), before, `at ${at}`);
    }
    assert.ok(undone > 2);
  });

  test(`a temporary file that a killed ${verb} or undo left in the project neither stops undo nor outlives it`, async (t) => {
    const { box, command, undo, before } = await prepare(t, verb);
    const env = killAt('before 1 ^renameSync .*/w1/\\.git$');
    assert.equal((await box.rootbound(command, { env })).signal, 'SIGKILL');
    await box.ok(undo);
    assert.deepEqual(state(box), before);

    await box.ok(command);
    assert.equal((await box.rootbound(undo, { env })).signal, 'SIGKILL');
    await box.ok(undo);
    assert.deepEqual(state(box), before);
  });
}

test('status names an unfinished carry, another move is refused meanwhile, and undo takes it back', async (t) => {
  const { box, command, undo, before } = await prepare(t, 'mv');
  await box.rootbound(command, killedAt(3, 'progress'));
  const status = await box.rootbound(['status', '--check']);
  assert.equal(status.status, 1);
  assert.match(
    status.stdout.replace(/\s+/g, ' '),
    /A carry is unfinished: Move .*app to .*shop.* mv \S+app \S+shop/,
  );
  const other = await box.rootbound(['mv', 'new/shop', 'third']);
  assert.equal(other.status, 1);
  assert.match(other.stderr, /Another carry is unfinished/);
  await box.ok(undo);
  assert.deepEqual(state(box), before);
});
