import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { SETTINGS } from '../install/support.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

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
