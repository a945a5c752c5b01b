import assert from 'node:assert/strict';
import { join, relative } from 'node:path';
import { after, test } from 'node:test';
import { addToNotes, readNotes } from '../../lib/commits/notes.ts';
import { readRegistry } from '../../lib/store/registry.ts';
import { commitFile, createGitBox } from '../support/commits.ts';

const box = createGitBox({ after });
const rebase = (edits: string, base: string) =>
  `GIT_SEQUENCE_EDITOR="sed -i.bak ${edits}" git rebase -qi ${base}`;

test("an agent's commit is linked by a note with no path, and its transcript is registered", async () => {
  const app = await box.hookedRepo();
  const remote = box.folder('remote.git');
  await box.sh(app, `git init -q --bare ${remote}; git remote add origin ${remote}`);
  const { id, env, transcript } = box.session(app);
  await box.sh(app, `${commitFile('a')}; git push -q origin main`, env);
  const { times, ...note } = JSON.parse(box.git(app, 'notes', '--ref=rootbound', 'show'));
  assert.deepEqual(note, { version: 1, agent: 'claude', session: id });
  assert.equal(times.length, 1);
  assert.equal(box.git(app, 'log', '-1', '--format=%B'), 'a');
  assert.equal(box.git(remote, 'for-each-ref', '--format=%(refname)'), 'refs/heads/main');
  const [session] = readRegistry(box.root).projects.find(({ path }) => path === app).sessions;
  assert.deepEqual(
    [session.id, session.transcript.kind, session.transcript.path],
    [id, 'rooted', relative(box.config, transcript)],
  );

  const starts = box.nodeStarts();
  box.write(join(app, 'package.json'), JSON.stringify({ scripts: { a: 'b' } }, undefined, 2));
  await box.sh(app, `git add package.json; ${commitFile('b')}`, starts.env);
  assert.deepEqual(box.linked(app), []);
  assert.equal(starts.count(), 0);
  await box.sh(app, commitFile('c'), { ...env, ...starts.env });
  assert.equal(starts.count(), 1);
  await box.sh(app, commitFile('d'), { CLAUDE_CODE_SESSION_ID: '../x y' });
  assert.deepEqual(box.linked(app), []);
});

test('links survive amend, rebase and pull --rebase', async () => {
  const app = await box.hookedRepo();
  const [first, second] = [box.session(app), box.session(app)];
  await box.sh(app, `git switch -qc side; ${commitFile('a')}; git commit -q --amend -m again`, first.env);
  await box.sh(app, 'git commit -q --amend -m "by a person"');
  assert.deepEqual(box.linked(app), [first.id]);
  await box.sh(app, 'git commit -q --amend -m "by another"', second.env);
  for (const [index, command] of [
    'rebase -q main',
    'rebase -q --apply main',
    'pull -q --rebase . main',
  ].entries()) {
    await box.sh(app, `git switch -q main; ${commitFile(`up${index}`)}; git switch -q side; git ${command}`);
    assert.deepEqual([box.linked(app), box.linked(app, 'HEAD~')], [[first.id, second.id], []], command);
  }
});

const squashes = {
  'rebase with squash and fixup': rebase('-e 2s/pick/squash/ -e 3s/pick/fixup/', 'main'),
  'merge --squash': 'git switch -q main; git merge -q --squash side; git commit -qm all',
  'reset --soft': 'git reset -q --soft main; git commit -qm all',
};

for (const [name, command] of Object.entries(squashes)) {
  test(`a squash by ${name} keeps each session once`, async () => {
    const app = await box.hookedRepo();
    const [first, second] = [box.session(app), box.session(app)];
    await box.sh(app, 'git switch -qc side');
    for (const [index, { env }] of [first, second, first].entries())
      await box.sh(app, commitFile(`f${index}`), env);
    await box.sh(app, command);
    assert.equal(box.git(app, 'rev-list', '--count', 'HEAD'), '2');
    assert.deepEqual(box.linked(app).sort(), [first.id, second.id].sort());
    await box.sh(app, 'git commit -q --allow-empty -m next');
    assert.deepEqual(box.linked(app), []);
  });
}

test("an agent that rebases, picks or fast-forwards to a person's commit does not claim it", async () => {
  const app = await box.hookedRepo();
  const { env } = box.session(app);
  await box.sh(
    app,
    `git branch side; ${commitFile('a', 'main')}; git switch -q side; ${commitFile('b')}; ${commitFile('a', 'side')}; git tag start`,
  );
  const resolve = 'echo both >a; git add a';
  for (const command of [
    `git rebase -q main || { ${resolve}; git rebase --continue; }`,
    `git rebase -q main || { ${resolve}; git commit -q --no-edit; git rebase --continue; }`,
    rebase('-e 1s/pick/reword/ -e 2s/pick/squash/', 'HEAD~2'),
    `git reset -q --hard main; git cherry-pick start~; git cherry-pick start || { ${resolve}; git commit -q --no-edit; }`,
    'git reset -q --hard main~; git merge -q start',
  ]) {
    await box.sh(app, `git reset -q --hard start; ${command}`, env);
    assert.equal(box.git(app, 'notes', '--ref=rootbound', 'list'), '', command);
  }
});

test("an agent's merge, revert and edit during a rebase are linked, and a pick keeps its link", async () => {
  const app = await box.hookedRepo();
  const { id, env } = box.session(app);
  await box.sh(
    app,
    `git switch -qc side; ${commitFile('a')}; ${commitFile('b')}; git switch -q main; ${commitFile('c')}`,
  );
  await box.sh(app, 'git merge -q side; git tag merged; git revert side; git switch -q side', env);
  assert.deepEqual([box.linked(app, 'merged'), box.linked(app, 'main')], [[id], [id]]);
  await box.sh(
    app,
    `${rebase('1s/pick/edit/', 'HEAD~2')}; echo more >>a; git commit -qa --amend --no-edit; git rebase --continue`,
    env,
  );
  assert.deepEqual([box.linked(app, 'HEAD~'), box.linked(app)], [[id], []]);
  await box.sh(app, 'git switch -q --detach merged~; git cherry-pick side~');
  assert.deepEqual(box.linked(app), [id]);
});

test('a commit that a rebase skips gives its link to no other', async () => {
  const app = await box.hookedRepo();
  await box.sh(
    app,
    `git branch side; ${commitFile('a', 'main')}; ${commitFile('c', 'main')}; git switch -q side`,
  );
  const { env } = box.session(app);
  await box.sh(app, commitFile('a', 'side'), env);
  await box.sh(app, commitFile('b'));
  await box.sh(app, `${commitFile('c', 'side')}; git tag start`, env);
  for (const backend of ['--merge', '--apply']) {
    await box.sh(
      app,
      `git reset -q --hard start; git rebase -q ${backend} main || git rebase --skip || git rebase --skip`,
    );
    assert.deepEqual(
      [box.git(app, 'log', '-1', '--format=%s'), box.linked(app), box.linked(app, 'main')],
      ['b', [], []],
    );
  }
});

test('commits and amends made at once in eight worktrees lose no link', async () => {
  const app = await box.hookedRepo();
  const sides = Array.from({ length: 8 }, (_, index) => box.worktree(app, `at-once-${index}`));
  const sessions = sides.map((side) => box.session(side));
  const work = (index) =>
    `${commitFile(`a${index}`)}; ${commitFile('b')}; env -u CLAUDE_CODE_SESSION_ID git commit -q --amend -m c`;
  await Promise.all(sides.map((side, index) => box.sh(side, work(index), sessions[index].env)));
  for (const [index, side] of sides.entries()) {
    assert.deepEqual(
      [box.linked(side), box.linked(side, 'HEAD~')],
      [[sessions[index].id], [sessions[index].id]],
    );
  }
  assert.equal(readRegistry(box.root).projects.find(({ path }) => path === app).sessions.length, 8);
});

test('git and rootbound read and extend the same notes once there are enough for folders', async () => {
  const app = box.newRepo();
  const stream = 'commit refs/heads/many\ncommitter a <> 1 +0000\ndata 0\n'.repeat(300);
  await box.run('git', ['fast-import', '--quiet'], { cwd: app, input: stream });
  const commits = box.git(app, 'rev-list', 'many').split('\n');
  const place = { cwd: app, env: box.env };
  const add = (some: string[], line: string) =>
    addToNotes(
      place,
      some.map((commit) => ({ commit, lines: [line], origins: [] })),
    );
  add(commits.slice(0, 200), 'one');
  box.git(app, 'notes', '--ref=rootbound', 'add', '-m', 'by git', 'main');
  add(commits.slice(0, 250), 'two');
  add(commits, 'three');
  assert.match(box.git(app, 'ls-tree', 'refs/notes/rootbound'), /^040000 tree/);
  assert.equal(box.git(app, 'notes', '--ref=rootbound', 'show', commits[0]), 'one\ntwo\nthree');
  assert.equal(box.git(app, 'notes', '--ref=rootbound', 'list').split('\n').length, 301);
  assert.equal(box.git(app, 'ls-tree', '-r', 'refs/notes/rootbound').split('\n').length, 301);
  const main = box.git(app, 'rev-parse', 'main');
  assert.equal(readNotes(place, [main]).notes.get(main), 'by git\n');
});

test('links that were fetched and merged by git are read, and nothing odd in a note is', async () => {
  const app = await box.hookedRepo();
  const [mine, theirs] = [box.session(app), box.session(app)];
  await box.sh(app, commitFile('a'), mine.env);
  const lines = [theirs.id, '../$(x)'].map((session) =>
    JSON.stringify({ version: 1, agent: 'claude', session, times: [7] }),
  );
  box.git(app, 'notes', '--ref=theirs', 'add', '-m', lines.join('\n'));
  box.git(app, 'notes', '--ref=rootbound', 'merge', '-s', 'cat_sort_uniq', 'theirs');
  const { sessions } = await box.json(['why', 'HEAD'], { cwd: app });
  assert.deepEqual(sessions.map(({ id }) => id).sort(), [mine.id, theirs.id].sort());
  assert.equal(box.git(app, 'fsck', '--strict', '--no-dangling'), '');
});

test('a notes ref that stays locked is a warning', async () => {
  const app = await box.hookedRepo();
  box.write(join(app, '.git/refs/notes/rootbound.lock'), '');
  const { status, stderr } = await box.trySh(app, commitFile('a'), box.session(app).env);
  assert.equal(status, 0);
  assert.match(stderr, /rootbound: warning: .*rootbound\.lock/);
});

test('the trailer is opt-in, comes once, and never makes an empty message count', async () => {
  const app = await box.hookedRepo();
  box.write(join(app, '.rootbound.json'), '{ "commits": { "trailer": true } }');
  const side = box.worktree(app, 'trailer-side');
  const { id, env } = box.session(side);
  const message = () => box.git(side, 'log', '-1', '--format=%B');
  const commit = 'git commit -q --allow-empty';
  await box.sh(side, `${commit} -m '#12 Fix' -m --- -m Body; ${commit} --amend --no-edit`, env);
  assert.equal(message(), `#12 Fix\n\n---\n\nBody\n\nSession: ${id}`);
  await box.sh(app, commitFile('a'));
  await box.sh(side, 'git merge -q main', env);
  assert.equal(message(), `Merge branch 'main' into trailer-side\n\nSession: ${id}`);
  for (const flags of ["-m ''", '-v -s']) {
    assert.match(
      (await box.trySh(side, `echo b >b; git add b; ${commit} ${flags}`, env)).stderr,
      /Aborting commit/,
    );
  }
  await box.sh(side, `${commit} -m Person`);
  await box.sh(side, 'git rebase -qf HEAD~', env);
  assert.equal(message(), 'Person');
});
