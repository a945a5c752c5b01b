// What leads to a project by its path: symlinks, Python environments, rules, and a store that lies in it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession, codexRows, codexSession, startSession } from '../support/stores.ts';
import { toolProgram } from '../support/tools.ts';

const LINKS = ['absolute', 'node_modules/.bin/tool', '.git/hooks/pre-push', 'out-and-in', 'by-alias'];

function linkedProject(t) {
  const box = createSandbox(t);
  const app = box.repo('app', { 'data.txt': 'data' });
  box.folder('app/node_modules/.bin');
  fs.symlinkSync(box.dir, box.path('tmp/alias'));
  for (const name of LINKS.slice(0, 3)) fs.symlinkSync(join(app, 'data.txt'), join(app, name));
  fs.symlinkSync('../app/data.txt', join(app, 'out-and-in'));
  fs.symlinkSync(box.path('tmp/alias/app/data.txt'), join(app, 'by-alias'));
  fs.symlinkSync(box.write('app2/data.txt', 'other'), join(app, 'elsewhere'));
  fs.symlinkSync(join(app, 'data.txt'), join(box.worktree(app, 'wt'), '.env'));
  const leadTo = (top: string) => [...new Set(LINKS.map((name) => fs.realpathSync(box.path(top, name))))];
  return { box, app, leadTo };
}

for (const verb of ['mv', 'cp']) {
  test(`symlinks into the project follow ${verb}, and its undo`, async (t) => {
    const { box, app, leadTo } = linkedProject(t);
    const before = fingerprint(app);
    assert.deepEqual((await box.json([verb, 'app', 'deep/shop'])).notes, []);
    assert.deepEqual(leadTo('deep/shop'), [box.path('deep/shop/data.txt')]);
    assert.equal(box.read('deep/shop/elsewhere'), 'other');
    assert.equal(
      fs.realpathSync(box.path('wt/.env')),
      box.path(verb === 'mv' ? 'deep/shop' : 'app', 'data.txt'),
    );
    await box.ok(['undo', '-C', 'deep/shop']);
    assert.deepEqual(
      [fingerprint(app), fs.existsSync(box.path('deep')), box.read('wt/.env')],
      [before, false, 'data'],
    );
  });
}

test('symlinks follow a plain copy when it is carried', async (t) => {
  const { box, app, leadTo } = linkedProject(t);
  await startSession(box, claudeSession(box, app));
  execFileSync('cp', ['-a', app, box.path('copy')]);
  await box.ok(['carry', '--apply', '-C', 'copy']);
  assert.deepEqual([leadTo('copy'), leadTo('app')], [[box.path('copy/data.txt')], [join(app, 'data.txt')]]);
});

test('a symlink that cannot follow is named', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  fs.symlinkSync('../home', join(app, 'beside'));
  fs.symlinkSync(app, Buffer.from(`${app}/caf\xe9`, 'latin1'));
  const { notes } = await box.json(['mv', 'app', 'deep/shop']);
  assert.deepEqual(notes, [
    `Left alone: the symlink ${box.path('deep/shop/beside')}, which leads to ${box.path('deep/home')} and not to ${box.home}.`,
    `Left alone: the symlink ${box.path('deep/shop/caf\uFFFD')}, which leads to ${app} and not to ${box.path('deep/shop')}.`,
  ]);
});

for (const [maker, verb, make] of [
  ['python', 'cp', ['-m', 'venv', '--without-pip']],
  ['uv', 'mv', ['venv', '--python', toolProgram('python')]],
] as const) {
  test(`after ${verb}, an environment made by ${maker} is named, with a command that mends it`, async (t) => {
    const box = createSandbox(t);
    box.env.PATH += `:${toolProgram('')}`;
    await box.run(toolProgram(maker), [...make, '.venv'], { cwd: box.repo('app') });
    const { notes } = await box.json([verb, 'app', 'my shop']);
    assert.match(notes.join(), /my shop\/\.venv is a Python environment/);
    const remedy = await box.run('sh', ['-c', notes[0].split('\n')[1]]);
    assert.equal(remedy.status, 0, remedy.stderr);
    const activated = '. .venv/bin/activate && python -c "import sys; print(sys.prefix)"';
    const { stdout } = await box.run('bash', ['-c', activated], { cwd: box.path('my shop') });
    assert.equal(stdout.trim(), box.path('my shop/.venv'));
  });
}

test('no command is given that would clear a project which is an environment itself', async (t) => {
  const box = createSandbox(t);
  box.repo('app', { 'pyvenv.cfg': 'home = /usr/bin\n', 'main.py': '' });
  assert.match((await box.json(['mv', 'app', 'shop'])).notes.join(), /install its packages\.$/);
});

test("a rule for several folders, and another host's path, stay as they are", async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('app'), box.path('shop')];
  const settings = (deny: string[], local: string) => ({
    permissions: { deny },
    hooks: { Stop: [{ hooks: [{ command: `rsync -a ${local}/ box:${app}/` }] }] },
  });
  const file = box.write(
    'home/.claude/settings.json',
    JSON.stringify(settings([`Read(/${app}*/.env)`], app)),
  );
  await box.ok(['mv', 'app', 'shop']);
  assert.deepEqual(
    JSON.parse(box.read(file)),
    settings([`Read(/${app}*/.env)`, `Read(/${shop}/.env)`], shop),
  );
});

function withStoreInside(t) {
  const box = createSandbox(t);
  const app = box.repo('app');
  const inside = { ...box, home: app };
  const sessions = [codexSession(inside, app), codexSession(inside, box.folder('other'))];
  box.write('app/.codex/config.toml', `[projects."${app}"]\ntrust_level = "trusted"\n`);
  const at = (top: string) => ({ env: { CODEX_HOME: box.path(top, '.codex') } });
  return { box, app, sessions, at };
}

test("mv takes along Codex's home if that lies in the project", async (t) => {
  const { box, app, sessions, at } = withStoreInside(t);
  const state = () => [fingerprint(app, /sqlite|^\.git$/), codexRows(box, join(app, '.codex'))];
  const before = state();
  const { notes } = await box.json(['mv', 'app', 'shop'], at('app'));
  assert.match(notes.join('\n'), /From now on, use CODEX_HOME=\S+shop\/\.codex\.$/m);
  const listed = await box.json(['sessions', '-C', 'shop'], at('shop'));
  assert.deepEqual([listed.map(({ id }) => id), fs.existsSync(app)], [[sessions[0].id], false]);
  const rows = codexRows(box, box.path('shop/.codex'));
  assert.deepEqual(
    rows.map(({ rollout_path }) => fs.existsSync(rollout_path)),
    [true, true],
  );
  assert.match(box.read('shop/.codex/config.toml'), /shop"\]/);
  await box.ok(['undo', '-C', 'shop'], at('shop'));
  assert.deepEqual(state(), before);
});

test('a store in the project is not searched for the old path as if it were settings', async (t) => {
  const { box, at } = withStoreInside(t);
  assert.doesNotMatch(await box.ok(['mv', 'app', 'shop'], at('app')), /still names/);
});

for (const verb of ['mv', 'cp']) {
  test(`${verb} of a project that holds the root gives a command that works`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    const at = (top: string) => ({ env: { CLAUDE_CONFIG_DIR: box.path(top, 'config') } });
    claudeSession({ ...box, config: join(app, 'config') }, app);
    await box.ok(['init', '-C', app], at('app'));
    const { stderr } = await box.rootbound([verb, 'app', 'my shop'], at('app'));
    const result = await box.run('sh', ['-c', /Next: (.*)/.exec(stderr)[1]], at('app'));
    assert.equal(result.status, 0, result.stderr);
    assert.equal((await box.json(['sessions', '-C', 'my shop'], at('my shop'))).length, 1);
  });
}

test('cp, which would change that home in the original, gives a command that works', async (t) => {
  const { box, app, at } = withStoreInside(t);
  const before = fingerprint(app, /sqlite-/);
  const { stderr } = await box.rootbound(['cp', 'app', 'copy'], at('app'));
  const result = await box.run('sh', ['-c', /Next: (.*)/.exec(stderr)[1]], at('app'));
  assert.equal(result.status, 0, result.stderr);
  assert.equal((await box.json(['sessions', '-C', 'copy'], at('copy'))).length, 1);
  assert.deepEqual(fingerprint(app, /sqlite-/), before);
});
