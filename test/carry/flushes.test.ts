// A carry flushes by phase, so its journal can be behind the disk, and the disk behind what it has written.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isUnfinished, readJournals, recordProgress } from '../../lib/carry/journal.ts';
import { writeBinding } from '../../lib/store/write-binding.ts';
import { otherDisk, twoDisks } from '../support/disks.ts';
import { geminiSession } from '../support/gemini-store.ts';
import { powerCut } from '../support/kill.ts';
import { countFlushes, countsFlushes } from '../support/mac.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import {
  busyProject,
  codexRows,
  SESSIONS,
  slugPath,
  userFiles,
  writeClaudeState,
} from '../support/stores.ts';

/** A short run cuts the power at one in so many flushes. */
const STRIDE = process.env.TEST_LONG ? 1 : 7;

test('a copy of 2,000 files and a move, each with 200 sessions, flush at most 60 times', async (t) => {
  const box = createSandbox(t);
  const { app, nested } = busyProject(box);
  for (let file = 0; file < 2000; file++) box.write(join(app, `src/${file % 40}/${file}.ts`), `${file}`);
  for (let count = 0; count < 195; count++) {
    const { id } = Object.values(SESSIONS)[count % 3](box, app);
    box.write(join(box.config, 'rootbound/session_cwd', id), app);
    writeBinding(
      box.root,
      { sessionId: id },
      { project: app, worktree: { path: nested, name: 'w1', origin: 'main' } },
    );
    if (count % 9 === 0) box.write(slugPath(box, app, id, 'tool-results/a.txt'), 'long');
  }
  for (const verb of ['cp', 'mv']) {
    const log = box.path('tmp/flushes');
    const { counts } = await box.json([verb, app, `${verb}-app`], powerCut({ folders: [], log }));
    assert.equal(counts.sessions, 200);
    t.diagnostic(`${verb}: ${box.read(log)} flushes`);
    assert.ok(Number(box.read(log)) <= 60, `${verb} flushed ${box.read(log)} times`);
  }
});

test('the flushes of a carry do not grow with its projects, SQLite counted', countsFlushes, async (t) => {
  const box = createSandbox(t);
  const projects = Array.from({ length: 25 }, (_, index) => box.repo(`code/${index}`));
  for (const project of projects) {
    for (const session of [...Object.values(SESSIONS), geminiSession]) session(box, project);
    box.worktree(project, join(project, 'tree'));
    box.write(slugPath(box, project, 'memory/MEMORY.md'), project);
    box.write(join(project, '.claude/settings.local.json'), JSON.stringify({ env: { DATA: project } }));
    const server = `[mcp_servers.db]\ncommand = "db"\nargs = ["${project}"]\n`;
    box.write(join(project, '.codex/config.toml'), server);
    fs.symlinkSync(project, join(project, 'self'));
  }
  writeClaudeState(box, Object.fromEntries(projects.map((path) => [path, { allowedTools: [] }])));
  const trust = projects.map((path) => `[projects."${path}"]\ntrust_level = "trusted"\n`);
  box.write('home/.codex/config.toml', trust.join(''));
  const count = countFlushes(box);
  for (const command of ['cp code copy', 'undo -C copy', 'mv code moved', 'undo -C moved']) {
    await box.ok(command.split(' '));
    const flushes = count();
    t.diagnostic(`${command}: ${flushes} flushes`);
    assert.ok(flushes > 0 && flushes <= 60, `${command} flushed ${flushes} times`);
  }
});

/** A mark holds a random id and an inode. */
const stateOf = (box, other: string) => ({
  files: Object.entries({ ...userFiles(box), ...fingerprint(other, /\/index$/) }).filter(
    ([name]) => !name.endsWith('published.json'),
  ),
  rows: codexRows(box),
});

for (const verb of ['mv', 'cp']) {
  test(
    `${verb} to another disk loses nothing to a power cut, and is finished or undone`,
    twoDisks,
    async (t) => {
      const box = createSandbox(t);
      const other = otherDisk(t);
      const { app } = busyProject(box);
      const to = join(other, 'shop');
      const before = stateOf(box, other);
      await box.ok([verb, app, to]);
      const after = stateOf(box, other);
      await box.ok(['undo', '-C', to]);
      let cuts = 0;
      for (let at = 3; ; at += STRIDE) {
        const { signal } = await box.rootbound([verb, app, to], powerCut({ folders: [box.dir, other], at }));
        if (!signal) break;
        for (const lock of ['.claude.json.lock', '.claude/history.jsonl.lock'])
          fs.rmSync(join(box.home, lock), { recursive: true, force: true });
        if (++cuts % 2 === 1 || !isUnfinished(readJournals(box.root, assert.fail).at(-1))) {
          await box.ok([verb, app, to]);
          assert.deepEqual(stateOf(box, other), after, `finished after flush ${at}`);
        }
        await box.ok(['undo', '-C', fs.existsSync(to) ? to : box.dir]);
        assert.deepEqual(stateOf(box, other), before, `undone after flush ${at}`);
      }
      assert.ok(cuts > 3);
    },
  );

  test(`${verb} is finished from a journal that has recorded none of its progress`, async (t) => {
    const box = createSandbox(t);
    busyProject(box);
    await box.ok([verb, 'app', 'shop']);
    const after = stateOf(box, box.path('shop'));
    recordProgress(readJournals(box.root, assert.fail)[0], { state: 'applying', done: 0 });
    assert.equal((await box.json([verb, 'app', 'shop'])).resumed, true);
    assert.deepEqual(stateOf(box, box.path('shop')), after);
  });
}
