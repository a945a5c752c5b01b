// A copy never writes to its original, and its undo deletes only what the original still has.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { meanwhile } from '../support/disks.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession, piSession, slugPath, userFiles } from '../support/stores.ts';

function prepare(t) {
  const box = createSandbox(t);
  const app = box.repo('app', { 'src/a.txt': 'one\n' });
  box.worktree(app, 'wt');
  const sh = async (script: string) =>
    assert.equal((await box.run('sh', ['-ec', script], { cwd: app })).status, 0, script);
  return { box, app, sh };
}

const ONLY_IN_THE_COPY = {
  'an edit': ['echo two > src/a.txt', 'git checkout -- .', /exp\/src\/a\.txt/],
  'an edit of the same size and time': [
    'echo two > src/a.txt',
    'echo owt > src/a.txt; touch -r ../exp/src/a.txt src/a.txt',
    /exp\/src\/a\.txt/,
  ],
  'a staged edit': [
    'echo two > src/a.txt; git add .; echo one > src/a.txt',
    'git reset -q',
    /exp\/\.git\/index/,
  ],
  'a stash': ['echo two > src/a.txt; git stash -q', 'git stash drop -q', /exp\/\.git\//],
  'a branch': [
    'git switch -qc idea; git commit -q --allow-empty -m Idea; git switch -q main',
    'git branch -qD idea',
    /exp\/\.git\//,
  ],
} as const;

for (const [what, [before, after, named]] of Object.entries(ONLY_IN_THE_COPY)) {
  test(`undo refuses a copy with ${what} that the original has dropped`, async (t) => {
    const { box, sh } = prepare(t);
    await sh(before);
    await box.ok(['cp', 'app', 'exp']);
    await sh(after);
    const files = userFiles(box);
    const { status, stderr } = await box.rootbound(['undo', '-C', 'exp']);
    assert.deepEqual([status, userFiles(box)], [1, files]);
    assert.match(stderr, named);
  });
}

test('undo deletes a copy that holds nothing of its own, though the original has moved on', async (t) => {
  const { box, app, sh } = prepare(t);
  const sessions = [claudeSession(box, app), piSession(box, app)];
  await sh('echo two > src/a.txt');
  await box.ok(['cp', 'app', 'exp']);
  await sh(`git commit -qam Two; echo three > src/a.txt; git commit -qam Three; git -C ../wt commit -q --allow-empty -m Far
    git gc -q; git -C ../exp status`);
  for (const { transcript } of sessions) fs.appendFileSync(transcript, '{}\n');
  assert.deepEqual((await box.json(['undo', '-C', 'exp'])).notes, []);
  assert.deepEqual(fs.readdirSync(box.dir).sort(), ['app', 'home', 'tmp', 'wt']);
});

test('a file that is saved in the copy while it is being undone is kept, and named', async (t) => {
  const { box } = prepare(t);
  for (const [pattern, folder, kept] of [
    ['/exp -> ', 'exp', 'exp.left-by-rootbound'],
    ['leaving/.git/HEAD -> ', '.exp.rootbound-leaving', 'exp.left-by-rootbound-2'],
  ]) {
    await box.ok(['cp', 'app', 'exp']);
    const output = await box.ok(
      ['undo', '-C', 'exp'],
      meanwhile([pattern, `echo late > ${folder}/src/a.txt`]),
    );
    assert.ok(output.includes(`Left in ${box.path(kept)}:`), output);
    assert.equal(box.read(`${kept}/src/a.txt`), 'late\n');
  }
});

const LINKS = {
  'a .git that leads elsewhere': 'mv .git ../store; ln -s ../store .git',
  'shared worktree entries': 'mv .git/worktrees ../entries; ln -s ../../entries .git/worktrees',
  'shared refs': 'mv .git/refs ../refs; ln -s ../../refs .git/refs',
  'a shared folder for the mark': 'mkdir ../state; ln -s ../../state .git/rootbound',
};

for (const [what, script] of Object.entries(LINKS)) {
  test(`cp refuses ${what} before its first write`, async (t) => {
    const { box, sh } = prepare(t);
    await sh(script);
    const before = fingerprint(box.dir);
    const { status, stderr } = await box.rootbound(['cp', 'app', 'exp']);
    assert.deepEqual([status, fingerprint(box.dir)], [1, before]);
    assert.match(stderr, /symlink/);
  });
}

test('a .git that links into the project by its absolute path leads into the copy', async (t) => {
  const { box, sh } = prepare(t);
  await sh('mv .git .store; ln -s "$PWD/.store" .git');
  const before = fingerprint(box.path('app'));
  await box.ok(['cp', 'app', 'exp']);
  box.git(box.path('exp'), 'commit', '--quiet', '--allow-empty', '-m', 'In the copy');
  assert.deepEqual(fingerprint(box.path('app')), before);
});

test('mv refuses to part a repository from the folder that its .git leads to, and otherwise keeps the link', async (t) => {
  const { box, sh } = prepare(t);
  await sh(
    `${LINKS['a .git that leads elsewhere']}; echo "gitdir: ${box.path('store/worktrees/wt')}" > ../wt/.git`,
  );
  assert.match((await box.rootbound(['mv', 'app', 'deeper/app'])).stderr, /\.git is a symlink/);
  await box.ok(['mv', 'app', 'shop']);
  assert.deepEqual(
    ['shop', 'wt'].map((name) => box.git(box.path(name), 'status', '--short')),
    ['', ''],
  );
});

test('a transcript that is a symlink is copied as a file', async (t) => {
  const { box, app } = prepare(t);
  const { id, transcript } = claudeSession(box, app);
  fs.renameSync(transcript, box.path('synced.jsonl'));
  fs.symlinkSync(box.path('synced.jsonl'), transcript);
  const before = box.read(transcript);
  await box.ok(['cp', 'app', 'exp']);
  assert.equal(box.read(transcript), before);
  assert.match(box.read(slugPath(box, box.path('exp'), `${id}.jsonl`)), /"relocated"/);
});
