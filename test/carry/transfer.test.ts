import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { otherDisk, twoDisks } from '../support/disks.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import {
  busyProject,
  claudeProjects,
  claudeSession,
  slugPath,
  startSession,
  userFiles,
} from '../support/stores.ts';

test('mv carries everything, rewrites no transcript line, keeps times, and changes nothing the second time', async (t) => {
  const box = createSandbox(t);
  const { app, sessions } = busyProject(box);
  await startSession(box, sessions[0]);
  const shop = box.path('shop');
  const old = sessions.map(({ transcript }) => ({
    text: box.read(transcript),
    stats: fs.statSync(transcript),
  }));
  const outcome = await box.json(['mv', 'app', 'shop']);
  assert.deepEqual([outcome.applied, outcome.counts], [true, { sessions: 5, claude: 3, pi: 1, codex: 1 }]);

  const listed = await box.json(['sessions', '-C', shop]);
  assert.deepEqual(
    listed.map(({ id }) => id),
    sessions.map(({ id }) => id).reverse(),
    'the newest is still the newest',
  );
  for (const [index, { cwd, transcript, agent }] of listed.toReversed().entries()) {
    const stats = fs.statSync(transcript);
    assert.equal(cwd, sessions[index].cwd.replace(app, shop));
    assert.deepEqual([stats.mtimeMs, stats.mode], [old[index].stats.mtimeMs, old[index].stats.mode]);
    if (agent !== 'pi') assert.ok(box.read(transcript).startsWith(old[index].text));
  }
  assert.equal(box.read(slugPath(box, shop, 'memory/MEMORY.md')), 'Uses tabs.\n');
  assert.match(
    box.read(slugPath(box, shop, sessions[0].id, 'subagents/agent-a.meta.json')),
    /shop\/\.claude\/worktrees\/w1/,
  );
  assert.ok(!fs.existsSync(slugPath(box, app)));
  assert.deepEqual(Object.keys(claudeProjects(box)), ['/elsewhere', shop]);
  assert.deepEqual(claudeProjects(box)[shop].mcpServers.db.args, [`${shop}/data`]);
  assert.deepEqual(
    box
      .read('home/.claude/history.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).project),
    ['/elsewhere', shop, `${shop}/.claude/worktrees/w1`],
  );
  assert.equal(
    box.read('home/.codex/config.toml'),
    `# mine\n[projects."${shop}"] # why\ntrust_level = "trusted"\n`,
  );
  assert.equal(box.read(`home/.claude/rootbound/session_cwd/${sessions[0].id}`), shop);
  const { projects } = JSON.parse(box.read('home/.claude/rootbound/registry.json'));
  assert.deepEqual(
    projects.map(({ path, sessions: own }) => [path, own.length]),
    [[shop, 5]],
  );

  const after = userFiles(box);
  assert.equal((await box.json(['mv', 'app', 'shop'])).changed, 0);
  assert.equal((await box.json(['carry', '--apply', '-C', shop])).changed, 0);
  assert.equal((await box.json(['carry', '--from', app, '--apply', '-C', shop])).changed, 0);
  assert.deepEqual(userFiles(box), after);
});

test('a dry run writes nothing at all, and shows what apply then does', async (t) => {
  const box = createSandbox(t);
  busyProject(box);
  const before = fingerprint(box.dir);
  const planned = await box.json(['mv', 'app', 'shop', '--dry-run']);
  assert.deepEqual(fingerprint(box.dir), before);
  assert.deepEqual(await box.json(['mv', 'app', 'shop']), { ...planned, applied: true });
  assert.equal(planned.applied, false);
});

test('a copy keeps its ids, gets its own mark, and leaves the original as it was', async (t) => {
  const box = createSandbox(t);
  const { app, sessions } = busyProject(box);
  await startSession(box, sessions[0]);
  const original = () => [
    fingerprint(app),
    fingerprint(box.path('far-app')),
    ...sessions.map(({ transcript }) => box.read(transcript)),
  ];
  const before = original();
  await box.ok(['cp', 'app', 'copy']);
  assert.deepEqual(original(), before);
  const [mark, copied] = ['app', 'copy'].map((name) =>
    JSON.parse(box.read(`${name}/.git/rootbound/published.json`)),
  );
  assert.notEqual(copied.id, mark.id);
  assert.equal(copied.path, box.path('copy'));
  const ids = async (cwd) =>
    (await box.json(['sessions', '--agent', 'claude,pi'], { cwd })).map(({ id }) => id);
  assert.deepEqual(await ids(box.path('copy')), await ids(app));
  assert.ok(claudeProjects(box)[app] && claudeProjects(box)[box.path('copy')].hasTrustDialogAccepted);
  assert.equal((await box.json(['cp', 'app', 'copy'])).changed, 0);
  assert.equal((await box.json(['carry', '--from', app, '--apply', '-C', 'copy'])).changed, 0);
});

test('what cannot be moved is refused before the first write, with the cause', async (t) => {
  const box = createSandbox(t);
  busyProject(box);
  box.folder('taken');
  fs.symlinkSync('app', box.path('link'));
  const before = fingerprint(box.dir);
  for (const [words, cause] of [
    [['mv', 'app', 'taken'], /taken exists already/],
    [['cp', 'app', 'taken'], /taken exists already/],
    [['mv', 'nothing', 'new'], /nothing does not exist/],
    [['mv', 'nothing', 'app'], /Next: .* carry --from/],
    [['mv', 'app', 'app/inner'], /into itself/],
    [['mv', 'link', 'new'], /is a symlink/],
    [['mv', 'app/README.md', 'new'], /is not a folder/],
    [['mv', 'app', 'far-app/README.md/new'], /README.md is not a folder/],
    [['mv', 'home', 'new'], /the root, .* lies in it/],
  ] as const) {
    const result = await box.rootbound([...words]);
    assert.deepEqual([result.status, result.stdout], [1, ''], words.join(' '));
    assert.match(result.stderr, cause);
  }
  assert.equal((await box.rootbound(['mv', 'app', 'new', '--agent', 'other'])).status, 2);
  assert.deepEqual(fingerprint(box.dir), before);

  box.write('home/.claude.json', '{"projects": ');
  assert.match((await box.rootbound(['mv', 'app', 'shop'])).stderr, /\.claude\.json is not valid JSON/);
  assert.ok(fs.existsSync(box.path('app')));
});

test('a path with ~, a trailing slash or dots means the same as the plain one', async (t) => {
  const box = createSandbox(t);
  claudeSession(box, box.folder('home/2024'));
  await box.ok(['mv', '~/2024/', './x/../1e3/'], { cwd: box.home });
  assert.deepEqual(
    (await box.json(['sessions', '-C', '~/1e3/', '--root', '~/.claude/'])).map(({ cwd }) => cwd),
    [join(box.home, '1e3')],
  );
});

test('a move across file systems keeps modes, times and symlinks, and is undone', twoDisks, async (t) => {
  const box = createSandbox(t);
  const other = otherDisk(t);
  const { app } = busyProject(box);
  fs.utimesSync(box.write('app/run.sh', 'true', 0o750), 1000, 1000);
  fs.symlinkSync('run.sh', join(app, 'link'));
  const [before, shop] = [userFiles(box), join(other, 'shop')];
  await box.ok(['mv', app, shop]);
  assert.deepEqual([fs.existsSync(app), fs.readdirSync(other)], [false, ['shop']]);
  assert.deepEqual(
    [fs.readlinkSync(join(shop, 'link')), fs.statSync(join(shop, 'link')).mtimeMs],
    ['run.sh', 1e6],
  );
  assert.equal((await box.json(['sessions', '-C', shop])).length, 5);
  await box.ok(['undo', '-C', shop]);
  assert.deepEqual(userFiles(box), before);
});

test('--agent narrows a carry, and the others can follow later', async (t) => {
  const box = createSandbox(t);
  await startSession(box, busyProject(box).sessions[0]);
  assert.deepEqual((await box.json(['mv', 'app', 'shop', '--agent', 'pi'])).counts, { sessions: 1, pi: 1 });
  assert.deepEqual((await box.json(['carry', '--apply', '-C', 'shop'])).counts, {
    sessions: 4,
    claude: 3,
    codex: 1,
  });
  assert.ok(claudeProjects(box)[box.path('shop')].hasTrustDialogAccepted);
});

test('a root that is a copy resolves its transcripts under itself, and writes nothing outside until it is published', async (t) => {
  const box = createSandbox(t);
  const { sessions } = busyProject(box);
  await startSession(box, sessions[0]);
  await box.run('cp', ['-R', box.config, 'copied-root']);
  const root = ['--root', box.path('copied-root')];
  const listed = await box.json(['sessions', '--all', '--agent', 'claude', ...root]);
  assert.deepEqual(
    listed.map(({ transcript }) => transcript.startsWith(box.path('copied-root'))),
    [true, true, true],
  );
  const before = fingerprint(box.dir);
  assert.match(
    (await box.rootbound(['mv', 'app', 'shop', ...root])).stderr,
    /is external to the root .* which is a copy/,
  );
  assert.deepEqual(fingerprint(box.dir), before);
  const original = fingerprint(box.config);
  await box.ok(['publish', ...root]);
  await box.ok(['mv', 'app', 'shop', ...root]);
  assert.deepEqual(fingerprint(box.config), original);
});
