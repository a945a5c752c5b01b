import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { SETTINGS } from '../install/support.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';

const problems = ({ findings }) => findings.filter(({ level }) => level === 'problem');

test('before init, status creates nothing, fails only with --check, and gives the command that fixes it', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const before = fingerprint(box.dir);
  const status = await box.json(['status', '--all'], { cwd });
  assert.equal((await box.rootbound(['status', '--check'], { cwd })).status, 1);
  assert.deepEqual(fingerprint(box.dir), before);
  assert.deepEqual(fs.readdirSync(box.config), []);

  await box.run('sh', ['-c', problems(status)[0].next], { cwd });
  await box.ok(['status', '--all', '--check'], { cwd });
});

test('status lists wrapped servers, those of other projects with --all, in plain aligned text', async (t) => {
  const box = createSandbox(t);
  const [cwd, other] = [box.repo('app'), box.repo('other')];
  const servers = (...names) => ({
    mcpServers: Object.fromEntries(names.map((name) => [name, { command: 'x' }])),
  });
  const state = { ...servers('files', 'loud\u001b[31m'), projects: { [other]: servers('search') } };
  box.write('home/.claude.json', JSON.stringify(state));
  await box.ok(['init', '--no-wrap'], { cwd });
  await box.ok(['wrap', 'files'], { cwd });
  await box.ok(['wrap', 'search'], { cwd: other });

  const text = await box.ok(['status'], { cwd });
  assert.match(text, /^ok +servers +files is wrapped \(user scope\)\.$/m);
  assert.match(text, /^note +servers +loud\\u001b\[31m is not wrapped\.$/m);
  assert.ok(!text.includes('\u001b') && !text.includes('search'));
  const starts = [...text.matchAll(/^(ok|note) +\S.*? {2,}/gm)].map(([label]) => label.length);
  assert.equal(new Set(starts).size, 1);
  const prose = text.split('\n').filter((line) => !line.includes(box.dir));
  assert.deepEqual(
    prose.filter((line) => line.length > 80),
    [],
  );
  assert.match(await box.ok(['status', '--all'], { cwd }), /search is wrapped in/);
});

test('a part that fails is one problem, and the others still report', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  box.write('home/.claude.json', '{');
  const status = await box.json(['status']);
  assert.deepEqual(
    problems(status).map(({ topic }) => topic),
    ['servers'],
  );
  assert.match(problems(status)[0].message, /\.claude\.json is not valid JSON/);
  assert.ok(status.findings.some(({ topic, level }) => topic === 'hooks' && level === 'ok'));
});

test('status notices hooks that were edited or turned off', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const { hooks } = JSON.parse(box.read(SETTINGS));
  box.write(SETTINGS, JSON.stringify({ hooks: { ...hooks, Stop: [] } }));
  assert.match(problems(await box.json(['status']))[0].message, /out of date/);
  box.write(SETTINGS, JSON.stringify({ hooks, disableAllHooks: true }));
  assert.match(problems(await box.json(['status']))[0].message, /disableAllHooks/);
});

test('a worktree that git has removed is a note, whose command brings its sessions home', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const early = box.worktree(cwd, 'app/before-init');
  claudeSession(box, early);
  box.git(cwd, 'worktree', 'remove', early);
  await box.ok(['init'], { cwd });
  const trees = ['app/.claude/worktrees/one', 'beside'].map((path) => box.worktree(cwd, path));
  const [, last] = trees.map((tree) => claudeSession(box, tree));
  for (const tree of trees) box.git(cwd, 'worktree', 'remove', tree);
  const notes = async () =>
    (await box.json(['status', '--all', '--check'], { cwd })).findings.filter(
      ({ level }) => level === 'note',
    );

  const live = box.write(`home/.claude/sessions/${process.pid}.json`, JSON.stringify({ sessionId: last.id }));
  assert.match((await notes())[0].message, /is live/);
  fs.rmSync(live);
  await box.run('sh', ['-c', (await notes())[0].next]);
  assert.deepEqual(await notes(), []);
});

test('status says how much room the sessions take, with what lies beside a transcript', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const { transcript } = claudeSession(box, cwd);
  box.write(transcript.replace('.jsonl', '/tool-results/long.txt'), Buffer.alloc(2.5 * 2 ** 20));
  assert.match(await box.ok(['status'], { cwd }), /1 session \(1 claude\)\s+in\s+\S+,\s+taking\s+3\s+MiB/);
});

test('the crontab line is shown only on request, and in the JSON', async (t) => {
  const box = createSandbox(t);
  assert.doesNotMatch(await box.ok(['status']), /prune|crontab/);
  assert.equal(await box.ok(['status', '--crontab']), `${(await box.json(['status'])).crontab}\n`);
});
