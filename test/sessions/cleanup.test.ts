import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cleanup } from '../../lib/agents/claude/sessions/cleanup.ts';
import { findProject } from '../../lib/checkout/project.ts';
import { cleanupUpkeep } from '../../lib/upkeep/cleanup.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, piSession } from '../support/stores.ts';

test("status counts the sessions that go within a week, and names a project's shorter period", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const notes = async () =>
    cleanupUpkeep.status({ root: box.root, cwd: app, project: findProject(app), all: false });
  assert.deepEqual(await notes(), []);
  for (const [make, days] of [
    [claudeSession, 22],
    [claudeSession, 24],
    [piSession, 90],
  ] as const) {
    const then = Date.now() / 1000 - days * 86_400;
    fs.utimesSync(make(box, app).transcript, then, then);
  }
  const [warning] = await notes();
  assert.match(
    `${warning.level} ${warning.message} ${warning.next}`,
    /^note 1 session will be deleted.* 30 days.* init --keep-sessions$/,
  );
  cleanup.keep(box.root, 3650);
  assert.deepEqual(await notes(), []);
  const shared = box.write(join(app, '.claude/settings.json'), '\uFEFF{ "cleanupPeriodDays": 7 }\r\n');
  const [due, override] = await notes();
  assert.deepEqual([due.message.slice(0, 10), due.next], ['2 sessions', undefined]);
  assert.ok(override.message.startsWith(`${shared} sets cleanupPeriodDays to 7`));
  box.write(join(app, '.claude/settings.local.json'), '{ "cleanupPeriodDays": 9999 }');
  assert.deepEqual(await notes(), []);
});

test('keeping sessions raises the period, never lowers it, and changes no other byte', (t) => {
  const box = createSandbox(t);
  const settings = (days: string) => `\uFEFF{\r\n\t"cleanupPeriodDays": ${days},\r\n\t"x": [1,2]\r\n}\r\n`;
  const link = join(box.config, 'settings.json');
  fs.symlinkSync(box.path('dotfile'), link);
  for (const [before, later] of [
    ['0', '3650'],
    ['90', '3650'],
    ['3650', '3650'],
    ['1e9', '1e9'],
    ['"9999"', '9999'],
  ]) {
    box.write('dotfile', settings(before));
    assert.equal(cleanup.keep(box.root, 3650), before !== later);
    assert.equal(box.read('dotfile'), settings(later));
  }
  box.write('dotfile', '{ broken');
  assert.throws(() => cleanup.keep(box.root, 3650), /settings\.json is not valid JSON/);
});

test('uninstall leaves a period that --keep-sessions asked for', async (t) => {
  const box = createSandbox(t);
  const settings = () => JSON.parse(box.read(join(box.config, 'settings.json')));
  assert.match(await box.ok(['init', '--keep-sessions']), /installed +cleanupPeriodDays/);
  assert.match(await box.ok(['uninstall', '--purge']), /cleanupPeriodDays stays in/);
  assert.deepEqual(settings(), { cleanupPeriodDays: 3650 });
});
