import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { settingShifter, shiftedSettings } from '../../lib/agents/claude/sessions/setting-paths.ts';
import { crontabLine } from '../../lib/upkeep/status.ts';
import { createSandbox } from '../support/sandbox.ts';
import {
  busyProject,
  claudeSession,
  jsonLines,
  slugPath,
  startSession,
  userFiles,
} from '../support/stores.ts';

const SETTINGS = 'home/.claude/settings.json';
const LOCAL = '.claude/settings.local.json';
const PLUGINS = 'home/.claude/plugins/installed_plugins.json';

const pretty = (value) => `${JSON.stringify(value, undefined, 2)}\n`;
const hook = (command: string) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] });
const named = ({ notes }) => notes.filter((note) => / still (names|leads)/.test(note)).sort();

function configured(t) {
  const box = createSandbox(t);
  const { app, sessions } = busyProject(box);
  const settings = (top: string) => ({
    permissions: { allow: [`Edit(/${top}/src/**)`], deny: [`Read(/${top}/private/**)`] },
    hooks: hook(`${top}/check.sh`),
  });
  box.write(SETTINGS, `\uFEFF${pretty(settings(app)).replaceAll('\n', '\r\n')}`);
  box.write(join(app, LOCAL), pretty(settings(app)).replaceAll('/', '\\/'));
  box.write(PLUGINS, pretty({ plugins: { 'a@b': [{ scope: 'local', projectPath: app }] } }));
  box.write('home/.pi/agent/trust.json', pretty({ [app]: true }));
  const json = (file: string) => JSON.parse(box.read(file).trim());
  return { box, app, shop: box.path('shop'), sessions, settings, json };
}

test('a move carries what it knows, names the rest in a plan and after it, and can be undone to the byte', async (t) => {
  const { box, app, shop, sessions, settings, json } = configured(t);
  const [{ id, transcript }] = sessions;
  const entry = (top: string) => ({ projectPath: top, fullPath: slugPath(box, top, `${id}.jsonl`) });
  box.write(slugPath(box, app, 'sessions-index.json'), pretty({ originalPath: app, entries: [entry(app)] }));
  box.write('home/.claude/jobs/1/state.json', pretty({ sessionId: id, cwd: app, linkScanPath: transcript }));
  box.write('app/.mcp.json', pretty({ mcpServers: { db: { command: `${app}/db --token=SECRET` } } }));
  box.write('home/.claude/novelty/things.yaml', `a: 1\nb: ${app}/x SECRET\nc: ${app}-two\nd: "${app}"\n`);
  box.write(slugPath(box, app, 'memory/where.md'), `It is in ${app}.\n`);
  box.write('app/.git/hooks/pre-push', `#!/bin/sh\ncd ${app}\n`);
  box.write('app/.codex/config.toml', `x = '${app}'\n`);
  fs.symlinkSync(join(app, 'skill'), join(box.folder('home/.claude/skills'), 'mine'));
  for (const quiet of [
    '.claude/debug/1.txt',
    '.claude/plugins/cache/x',
    '.codex/log/x',
    '.claude/daemon.log',
  ])
    box.write(join('home', quiet), app);
  const before = userFiles(box);

  const plan = await box.json(['mv', app, shop, '--dry-run']);
  const done = await box.json(['mv', app, shop]);
  assert.deepEqual(named(done), [
    `${box.config}/novelty/things.yaml:2 still names ${app}, as does line 4.`,
    `${slugPath(box, shop, 'memory/where.md')}:1 still names ${app}.`,
    `${box.config}/skills/mine is a link that still leads into ${app}.`,
    `${shop}/.codex/config.toml:1 still names ${app}.`,
    `${shop}/.git/hooks/pre-push:2 still names ${app}.`,
    `${shop}/.mcp.json:4 still names ${app}.`,
  ]);
  assert.deepEqual([plan.notes, plan.changed], [done.notes, done.changes.length]);
  assert.doesNotMatch(JSON.stringify(done), /SECRET/);
  assert.deepEqual([json(SETTINGS), json(join(shop, LOCAL))], [settings(shop), settings(shop)]);
  assert.deepEqual(json(slugPath(box, shop, 'sessions-index.json')), {
    originalPath: shop,
    entries: [entry(shop)],
  });
  assert.equal(json('home/.claude/jobs/1/state.json').linkScanPath, entry(shop).fullPath);
  assert.equal((await box.json(['carry', '--from', app, '-C', shop])).changed, 0);

  const noted = async () =>
    (await box.json(['status', '-C', shop])).findings.filter(({ topic }) => topic === 'residue');
  assert.deepEqual(
    (await noted()).map(({ level, message }) => `${level} ${message}`).sort(),
    named(done).map((note) => `note ${note} That folder is now ${shop}.`),
  );
  fs.symlinkSync(shop, app);
  assert.deepEqual(await noted(), []);
  fs.rmSync(app);
  await box.ok(['undo', '-C', shop]);
  assert.deepEqual(userFiles(box), before);
});

test("a copy adds restrictions and plugins, repoints only its own settings, and names what stays the original's", async (t) => {
  const { box, app, shop, settings, json } = configured(t);
  const before = userFiles(box);
  const done = await box.json(['cp', app, shop]);
  const deny = [app, shop].map((top) => `Read(/${top}/private/**)`);
  const withBoth = ({ permissions, hooks }) => ({ permissions: { ...permissions, deny }, hooks });
  assert.deepEqual(json(SETTINGS), withBoth(settings(app)));
  assert.deepEqual(
    [json(join(app, LOCAL)), json(join(shop, LOCAL))],
    [settings(app), withBoth(settings(shop))],
  );
  assert.deepEqual(
    json(PLUGINS).plugins['a@b'].map(({ projectPath }) => projectPath),
    [app, shop],
  );
  assert.deepEqual(named(done), [`${box.path(SETTINGS)}:4 still names ${app}, as does line 17.`]);
  assert.equal((await box.json(['carry', '--from', app, '-C', shop])).changed, 0);
  await box.ok(['undo', '-C', shop]);
  assert.deepEqual(userFiles(box), before);
});

test('a mark alone wins no allow rule, hook, plugin or trust, and takes no restriction away', async (t) => {
  const { box, app, shop, sessions, settings, json } = configured(t);
  await startSession(box, sessions[0]);
  fs.rmSync(join(box.config, 'rootbound/registry.json'));
  fs.renameSync(app, shop);
  await box.ok(['carry', '--apply', '-C', shop]);
  const wanted = settings(app);
  wanted.permissions.deny.push(`Read(/${shop}/private/**)`);
  assert.deepEqual([json(SETTINGS), json(join(shop, LOCAL))], [wanted, wanted]);
  assert.ok(![PLUGINS, 'home/.pi/agent/trust.json'].some((file) => box.read(file).includes(shop)));
  await box.ok(['carry', '--from', app, '--apply', '-C', shop]);
  const { permissions, hooks } = settings(shop);
  assert.deepEqual(json(SETTINGS), { permissions: { ...permissions, deny: wanted.permissions.deny }, hooks });
});

test('a tracked or broken settings file is named and not changed', async (t) => {
  const { box, app, shop } = configured(t);
  box.git(app, 'add', '--force', LOCAL);
  const tracked = box.read(join(app, LOCAL));
  box.write(SETTINGS, `{"key": SECRET,\n"a": "${app}"}`);
  const output = await box.ok(['mv', app, shop]);
  assert.equal(box.read(join(shop, LOCAL)), tracked);
  assert.match(output, /shop\/\.claude\/settings\.local\.json:4 still names/);
  assert.match(output, /Left alone: \S+settings\.json is not valid JSON\.\n[^]*settings\.json:2 still names/);
  assert.doesNotMatch(output, /SECRET/);
});

test('a path is found by whole segments, however it is spelled, and its new form fits its text', (t) => {
  const box = createSandbox(t);
  const [from, to] = [box.folder('home/app'), "/new/it's [a] $hop"];
  box.folder('home/app copy');
  const shift = (settings, target = to) =>
    shiftedSettings(settingShifter([{ from, to: target, mode: 'move', trusted: true }], box.home), settings);
  const quoted = String.raw`'/new/it'\''s [a] $hop'`;
  for (const [before, after] of [
    [`cd ${from} && ${from}/a`, `cd ${quoted} && ${quoted}/a`],
    [`sh "${from}/a" '${from}'`, String.raw`sh "/new/it's [a] \$hop/a" ${quoted}`],
    ['~/app/a "$HOME"/app', `${quoted}/a ${quoted}`],
    ...[`${from}2 ${from}.old /x${from} $X${from}`, `ls "${from} copy/a"`].map((same) => [same, same]),
  ])
    assert.deepEqual(shift(hook(before)), hook(after));
  const rules = (...deny: string[]) => ({ permissions: { deny } });
  const pattern = String.raw`Read(//new/it's \[a\] $hop/a)`;
  assert.deepEqual(shift(rules(`Read(/${from}/a)`, 'Read(~/app/a)')), rules(pattern, pattern));
  assert.deepEqual(shift(rules('Read(~/app/a)'), box.path('home/b')), rules('Read(~/b/a)'));
  const server = (top: string, word = top) => ({
    mcpServers: {
      a: { command: `${top}/sh`, args: [`--dir=${top}`, '-c', `${word}/a`], env: { PATH: `/bin:${top}` } },
    },
  });
  assert.deepEqual(shift(server(from)), server(to, quoted));
});

test('sessions that the client filed under the NFC form of a folder are listed and carried', async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('cafe\u0301'), box.path('shop')];
  const { id } = claudeSession(box, app.normalize());
  box.write(slugPath(box, app.normalize(), 'memory/MEMORY.md'), 'Tabs');
  box.write('home/.claude.json', pretty({ projects: { [app.normalize()]: { a: 1 } } }));
  assert.equal((await box.json(['sessions', '-C', app]))[0].cwd, app);
  await box.ok(['mv', app, shop]);
  assert.deepEqual(fs.readdirSync(slugPath(box, shop)).sort(), [`${id}.jsonl`, 'memory'].sort());
  assert.deepEqual(JSON.parse(box.read('home/.claude.json')).projects, { [shop]: { a: 1 } });
});

test('a long plan has a line for each project, and rollouts of an early Codex share one', async (t) => {
  const box = createSandbox(t);
  for (const cwd of [
    box.repo('code/app'),
    box.worktree(box.path('code/app'), 'code/tree'),
    box.folder('code/notes'),
  ])
    for (let count = 0; count < 10; count++) claudeSession(box, cwd);
  const early = (id: string) =>
    jsonLines([{ id, timestamp: '2025-08-01T00:00:00Z', instructions: null }, { record_type: 'state' }]);
  for (const id of [crypto.randomUUID(), crypto.randomUUID(), crypto.randomUUID()])
    box.write(`home/.codex/sessions/2025/08/01/rollout-2025-08-01T00-00-00-${id}.jsonl`, early(id));
  const plan = ['mv', 'code', 'src', '--dry-run'];
  const lines = (await box.ok(plan)).trimEnd().split('\n');
  assert.deepEqual(lines.slice(1, 3), [
    `  ${box.path('src/app')}: 20 sessions`,
    `  ${box.path('src/notes')}: 10 sessions`,
  ]);
  assert.match(lines[5], /an early Codex wrote it.*2 more files/);
  assert.equal(lines.length, 7);
  const { changes } = await box.json(plan);
  assert.ok(changes.length > 60);
  assert.deepEqual((await box.ok([...plan, '--verbose'])).match(/(?<=^ {2}).*/gm), changes);

  const app = box.path('code/app');
  await box.ok(['init'], { cwd: app });
  box.write(join(app, 'notes.txt'), early(crypto.randomUUID()));
  box.git(app, 'add', 'notes.txt');
  assert.match((await box.run('git', ['commit', '-m', 'Oops'], { cwd: app })).stderr, /notes\.txt/);
  assert.equal(box.git(app, 'log', '-1', '--format=%s'), 'First');
});

test('the crontab line has every variable that moves a store', async (t) => {
  const box = createSandbox(t);
  const env = {
    CLAUDE_CONFIG_DIR: box.config,
    CLAUDE_CODE_PROJECT_DIR_NAME: 'mine',
    CODEX_HOME: box.path('my codex'),
    CODEX_SQLITE_HOME: box.path('db'),
    PI_CODING_AGENT_DIR: box.path('pi'),
    PI_CODING_AGENT_SESSION_DIR: box.path('flat'),
  };
  const [, variables] = /^17 12 \* \* \* (.*) \S+ \S+ prune /.exec(
    crontabLine({ ...box.root, env: { ...box.env, ...env } }),
  );
  const { stdout } = await box.run('sh', ['-c', `${variables} env`]);
  for (const [name, value] of Object.entries(env)) assert.ok(stdout.includes(`${name}=${value}\n`), name);
});
