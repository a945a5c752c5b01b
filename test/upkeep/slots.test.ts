import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { ledgerFile, withTable } from '../../lib/ledger/table.ts';
import { connect } from '../../lib/system/sqlite.ts';
import { createSandbox } from '../support/sandbox.ts';

test('prune retires only tool slots that were acknowledged over 30 days ago', async (t) => {
  const box = createSandbox(t);
  withTable(box.root, (table) => {
    for (const kind of ['shell', 'mcp', 'once', 'carried', 'library'] as const) {
      for (const age of ['29', '31', 'unknown']) table.insert({ slot: `${kind} ${age}`, callId: age, kind });
    }
    const database = connect(ledgerFile(box.root));
    for (const days of [29, 31]) {
      const sql = "UPDATE slots SET state = 'acknowledged', acknowledged_at = ? WHERE call_id = ?";
      database.prepare(sql).run(Date.now() - days * 86_400_000, String(days));
    }
    database.exec('UPDATE slots SET consumed_at = 0');
    database.close();
  });
  const names = async () => (await box.json(['slots'])).map(({ slot }) => slot);
  await box.ok(['prune', '--dry-run']);
  const before = await names();
  await box.ok(['prune']);
  const after = await names();
  assert.deepEqual(
    before.filter((name) => !after.includes(name)),
    ['mcp 31', 'shell 31'],
  );
});

test('status reports UNKNOWN calls, and makes no ledger to look for them', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const status = async () => (await box.rootbound(['status', '--json'], { cwd })).stdout;
  await box.ok(['init'], { cwd });
  assert.doesNotMatch(await status(), /UNKNOWN/);
  assert.ok(!fs.existsSync(ledgerFile(box.root)));
  await box.rootbound(['once', 'k', '--', 'sh', '-c', 'kill -9 $$'], { cwd });
  assert.match(await status(), /1 call is UNKNOWN/);
});
