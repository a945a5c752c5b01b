import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLedger } from '../../lib/ledger/ledger.ts';
import { ledgerFile } from '../../lib/ledger/table.ts';
import { connect } from '../../lib/system/sqlite.ts';
import { killAt } from '../support/kill.ts';
import { createSandbox, eventually, repository } from '../support/sandbox.ts';

const child = (box, code, env = {}) =>
  box.start(
    process.execPath,
    [
      '--input-type=module',
      '-e',
      `import { openLedger, openRoot } from 'rootbound';
     const open = () => openLedger(openRoot({ env: process.env })); ${code}`,
    ],
    { cwd: repository, env },
  );

for (const [moment, step, verdict] of [
  ['before the insert', 'before 1 ^INSERT', 'absent'],
  ['inserted, before commit', 'before 1 ^COMMIT', 'absent'],
  ['after consumption commits', 'after 1 ^COMMIT', 'unknown'],
  ['acknowledged, before commit', 'before 2 ^COMMIT', 'unknown'],
  ['after acknowledgement commits', 'after 2 ^COMMIT', 'acknowledged'],
]) {
  test(`SIGKILL ${moment} leaves the slot ${verdict}`, async (t) => {
    const box = createSandbox(t);
    await child(box, 'open().close()').done;
    const code = "const ledger = open(); ledger.consume('pay', 'a'); ledger.acknowledge('pay', 'a');";
    assert.equal((await child(box, code, killAt(step)).done).signal, 'SIGKILL');
    const ledger = openLedger(box.root);
    t.after(() => ledger.close());
    assert.equal(ledger.verify('pay'), verdict);
    if (verdict === 'absent') ledger.consume('pay', 'b');
    else for (const id of ['a', 'b']) assert.throws(() => ledger.consume('pay', id), /UNKNOWN/);
  });
}

test('of 16 processes that race for a slot in a new ledger, one wins', async (t) => {
  const box = createSandbox(t);
  const code = `console.log('ready'); process.stdin.on('end', () => open().consume('pay', 'p' + process.pid)).resume()`;
  const racers = Array.from({ length: 16 }, () => child(box, code));
  await eventually(() => racers.every(({ output }) => output.stdout), 'the racers');
  for (const racer of racers) racer.child.stdin.end();
  const losers = (await Promise.all(racers.map(({ done }) => done))).filter(({ status }) => status !== 0);
  assert.equal(losers.length, 15);
  for (const { stderr } of losers) assert.match(stderr, /UNKNOWN: this call already consumed/);
});

test('only the same call id acknowledges, and only once', (t) => {
  const ledger = openLedger(createSandbox(t).root);
  assert.throws(() => ledger.acknowledge('pay', 'a'), /never consumed/);
  assert.throws(() => ledger.consume('pay\0ment', 'a'), /no control character/);
  ledger.consume('pay', 'a');
  assert.throws(() => ledger.acknowledge('pay', 'b'), /the call a consumed it/);
  ledger.acknowledge('pay', 'a');
  assert.throws(() => ledger.acknowledge('pay', 'a'), /acknowledged already/);
  ledger.close();
});

test('the schema checks the state, a failed commit is denied, and a newer format is refused', (t) => {
  const { root } = createSandbox(t);
  const ledger = openLedger(root);
  ledger.consume('pay', 'a');
  const database = connect(ledgerFile(root));
  assert.throws(() => database.exec("UPDATE slots SET state = 'done'"), /CHECK constraint/);
  database.exec("CREATE TRIGGER full BEFORE INSERT ON slots BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
  assert.throws(() => ledger.consume('next', 'b'), /UNKNOWN.*not be committed.*disk is full/);
  assert.equal(ledger.verify('next'), 'absent');
  database.exec('PRAGMA user_version = 2');
  assert.throws(() => openLedger(root), /format version 2/);
  database.close();
  ledger.close();
});
