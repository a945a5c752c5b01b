import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { withTable } from '../../lib/ledger/table.ts';
import { openRoot } from '../../lib/store/root.ts';
import { killAt } from '../support/kill.ts';
import { fileLedger, slotName } from '../support/ledger.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

const carry = (root, ...more) => ['carry', 'tool-slots', '--root', root, ...more];

async function assertCarried(box, root, folders) {
  const rows = (await box.json(['slots', '--root', root])).map(
    ({ slot, callId, state }) => `${slot} ${callId} ${state}`,
  );
  const expected = Array.from(
    { length: 12 },
    (_, index) =>
      `${slotName(index)} ${index ? `call_${index}` : ''} ${index < 3 ? 'consumed' : 'acknowledged'}`,
  );
  assert.deepEqual(rows.sort(), expected.sort());
  assert.deepEqual(
    folders.flatMap((folder) => fs.readdirSync(folder)),
    [],
  );
}

test('files become rows as they are, and the plan says what that costs', async (t) => {
  const box = createSandbox(t);
  const root = box.folder('bus');
  const folders = fileLedger(root, 3, 9);
  box.write('bus/coordination.sqlite3', 'theirs');
  const before = fingerprint(root);
  assert.match(
    await box.ok(carry(root)),
    /12 changes planned, for 9 finished calls and 3 calls whose outcome is unknown\.[^]*cannot see the new rows[^]*no undo/,
  );
  assert.deepEqual(fingerprint(root), before);
  assert.deepEqual((await box.json(carry(root, '--apply'))).counts, {
    consumed: 3,
    acknowledged: 9,
    files: 21,
  });
  await assertCarried(box, root, folders);
  assert.equal((await box.json(carry(root, '--apply'))).changed, 0);
  assert.match((await box.rootbound(['undo', '--root', root])).stderr, /no undo/);
  assert.equal(box.read('bus/coordination.sqlite3'), 'theirs');
});

test('files that disagree are refused by path before anything is written', async (t) => {
  const box = createSandbox(t);
  const slot = slotName(3);
  const row = (callId) => (_, path) =>
    withTable(openRoot({ env: box.env, path }), (table) => table.insert({ slot, callId, kind: 'carried' }));
  const faults = [
    (file) => fs.rmSync(file),
    (file) => fs.writeFileSync(`${file}.done`, 'other\n'),
    (file) => fs.writeFileSync(file, ''),
    (file) => fs.writeFileSync(file, 'not an id\n'),
    (file) => fs.writeFileSync(file.replace('/sessions/', '/imported_sessions/'), 'other\n'),
    row('other'),
    row('call_3'),
  ];
  for (const [index, fault] of faults.entries()) {
    const root = box.folder(`bus${index}`);
    const file = `${fileLedger(root, 3, 9)[0]}/${slot}`;
    fault(file, root);
    // The ledger's bytes change whenever this process lets go of it, so its rows are compared.
    const state = async () => [
      fingerprint(root, /\.sqlite3-|coordination/),
      await box.json(['slots', '--root', root]),
    ];
    const before = await state();
    const { status, stderr } = await box.rootbound(carry(root, '--apply'));
    assert.ok(status === 1 && stderr.includes(file), stderr);
    assert.deepEqual(await state(), before);
  }
});

test('a rerun after a kill finishes, and never turns an acknowledged slot back', async (t) => {
  const box = createSandbox(t);
  const deleted = (count) => `after ${count} ^unlinkSync .*selected-tool-ledger`;
  for (const [index, step] of [
    'after 5 ^INSERT',
    'after 2 ^COMMIT',
    ...[4, 9, 15, 21].map(deleted),
  ].entries()) {
    const root = box.folder(`bus${index}`);
    const folders = fileLedger(root, 3, 9);
    assert.equal(
      (await box.rootbound(carry(root, '--apply'), { env: killAt(step) })).signal,
      'SIGKILL',
      step,
    );
    await box.ok(carry(root, '--apply'));
    await assertCarried(box, root, folders);
  }
});
