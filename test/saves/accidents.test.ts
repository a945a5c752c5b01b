import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { COMMITTED, createProject, filesOf, restoreIn, sessionIn, shell } from './support.ts';

const WORK = `echo mine >> a.txt; echo staged >> src/b.txt; git add src/b.txt; echo KEY=1 > .env; chmod 600 .env
mkdir notes data; echo plan > notes/plan.md; : > notes/empty; ln -s plan.md notes/link; echo rows > data/rows.csv
printf '#!/bin/sh\\r\\n\\377' > run.sh; chmod 751 run.sh`;

/** The tracer cannot see into it. */
const WIPE = { ...COMMITTED, 'wipe.js': "require('fs').rmSync(process.argv[2], { recursive: true });" };

for (const command of [
  'git reset --hard',
  'git checkout -- a.txt',
  'git restore --staged --worktree .',
  'git clean -fdx',
  'git stash -u && git stash drop',
  'rm -rf notes data',
  'cd data && rm rows.csv',
  'git show HEAD:a.txt > a.txt',
  'find . -name "*.md" -delete',
  'X=$(printenv NONE || echo notes); rm -r "$X"',
]) {
  test(`restore brings back what ${command} discards, with no save before it`, async (t) => {
    const { app, agent, sh, restore } = createProject(t);
    sh(WORK);
    const before = filesOf(app);
    const { after, context } = await agent.run(command);
    assert.notDeepEqual(filesOf(app), before);
    assert.match(
      after,
      /discarded uncommitted work .* that this session did not make: .*`rootbound restore`/,
    );
    assert.equal(context, after);
    assert.match(
      await restore(),
      /^Restored \d files? from \d\d:\d\d, before `.*` \(claude, session 0b6a1f52\)\./,
    );
    assert.deepEqual(filesOf(app), before);
  });
}

test('a session that discards its own work is told nothing', async (t) => {
  const { agent, read, restore } = createProject(t, WIPE);
  await agent.prompt();
  await agent.write('draft.txt', 'draft\n');
  const said = [
    await agent.run('echo more >> a.txt'),
    await agent.run(`node -e "require('child_process').execSync('echo built > ' + 'out' + '.txt')"`),
    await agent.run('git checkout a.txt && git clean -fd'),
  ];
  assert.deepEqual(
    said.flatMap(({ before, after }) => before ?? after ?? []),
    [],
  );
  await restore();
  assert.deepEqual(['a.txt', 'draft.txt', 'out.txt'].map(read), ['a\nmore\n', 'draft\n', 'built\n']);
});

test("the user's edit is still theirs after the session has edited the file too", async (t) => {
  const { agent, sh } = createProject(t);
  sh('echo mine >> a.txt');
  await agent.prompt();
  await agent.write('a.txt', 'a\nmine\nagent\n', 'Edit');
  assert.match((await agent.run('git checkout .')).after, /did not make: a\.txt\./);
});

test('a session that gives up its own merge is told nothing', async (t) => {
  const { agent, sh } = createProject(t);
  sh('git switch -qc theirs; echo theirs > a.txt; git commit -qam Theirs');
  sh('git switch -q main; echo ours > a.txt; git commit -qam Ours');
  await agent.prompt();
  await agent.run('git merge theirs || true');
  assert.equal((await agent.run('git merge --abort')).after, undefined);
});

test("another session's work is not this one's", async (t) => {
  const { box, app, agent } = createProject(t);
  await agent.prompt();
  await sessionIn(box, app, 'other').write('theirs.txt', 'theirs\n');
  await agent.write('ours.txt', 'ours\n');
  assert.match((await agent.run('git clean -f')).after, /did not make: theirs\.txt\./);
});

for (const command of [
  'git stash -u',
  'git stash -u && git stash pop',
  'mv a.txt notes/moved.txt',
  'git mv a.txt c.txt',
  'git reset',
  'sed -i s/nothing/else/ a.txt; sed -i 1d a.txt',
  'rm -r node_modules',
]) {
  test(`${command} discards no work, and nothing is said`, async (t) => {
    const { agent, sh, saves } = createProject(t);
    sh(`${WORK}; mkdir node_modules; echo x > node_modules/x.js`);
    await agent.prompt();
    const { before, after } = await agent.run(command);
    assert.equal(before ?? after, undefined);
    const discarded = (await saves()).flatMap((point) => point.discarded);
    assert.deepEqual(discarded, command.startsWith('rm') ? ['node_modules/x.js'] : []);
  });
}

test("dropping the stash entry that holds the user's work is told, however much later", async (t) => {
  const { agent, sh } = createProject(t);
  sh('echo mine >> a.txt; echo new > new.txt');
  await agent.run('git stash -u');
  await agent.stop();
  assert.match((await agent.run('git stash drop')).after, /discarded .* did not make: a\.txt, new\.txt\./);
});

test('a file that was overwritten is named, and comes back by its name', async (t) => {
  const { agent, sh, read, restore } = createProject(t, { ...COMMITTED, '.env.example': 'KEY=\n' });
  sh('echo KEY=secret > .env');
  assert.match((await agent.run('cp .env.example .env')).after, /overwrote uncommitted work .*: \.env\./);
  await agent.stop();
  assert.match(await restore(), /^Left \.env, which has newer uncommitted changes/);
  await restore(['.env']);
  assert.equal(read('.env'), 'KEY=secret\n');
});

test('a Write saves the file that it replaces, in an ignored folder too', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('mkdir data; echo rows > data/rows.csv');
  await agent.write('data/rows.csv', 'none\n');
  assert.match(await restore(['data/rows.csv']), /before Write/);
  assert.equal(read('data/rows.csv'), 'rows\n');
});

test('a program that the tracer cannot see into is saved for only after a change', async (t) => {
  const { agent, read, restore, saves } = createProject(t, WIPE);
  await agent.write('draft.txt', 'draft\n');
  await agent.run('node wipe.js draft.txt');
  await agent.run('node --version');
  assert.deepEqual(
    (await saves()).map(({ command }) => command),
    ['node wipe.js draft.txt'],
  );
  await restore();
  assert.equal(read('draft.txt'), 'draft\n');
});

test('a program that changes another checkout is reported with the files', async (t) => {
  const { box, app, sh, read, restore } = createProject(t, WIPE);
  const visitor = sessionIn(box, box.worktree(app, 'tree'));
  sh('echo plan > plan.md');
  assert.equal((await visitor.run(`node --check ${app}/wipe.js`)).after, undefined);
  const { after } = await visitor.run(`node wipe.js ${app}/plan.md; node wipe.js ${app}/a.txt`);
  assert.match(
    after,
    /Another checkout, .*\/app, changed while .* ran: a\.txt, plan\.md\.\n.*rootbound restore/,
  );
  await restore();
  assert.equal(read('plan.md'), 'plan\n');
});

test('what a program has committed in another checkout is named too', async (t) => {
  const script =
    "require('child_process').execSync('echo new > a.txt; git commit -qam New', { cwd: process.argv[2] });";
  const { box, app } = createProject(t, { ...COMMITTED, 'release.js': script });
  const { after } = await sessionIn(box, box.worktree(app, 'tree')).run(`node release.js ${app}`);
  assert.match(after, /Another checkout, .*app, changed while .* ran: a\.txt; its HEAD/);
});

test('a loss is told although another session has saved while the command ran', async (t) => {
  const { box, app, agent, sh } = createProject(t);
  sh('echo mine > draft');
  const other = sessionIn(box, app, 'other');
  const { after } = await agent.run('rm draft', () => other.write('theirs', 'theirs').then(other.stop));
  assert.match(after, /did not make: draft\./);
});

test('the end of a turn saves a worktree in which the session ran a program before it left', async (t) => {
  const { box, app, agent, sh, restore } = createProject(t);
  const tree = box.worktree(app, 'tree');
  await sessionIn(box, tree).run(`node -e "fs.writeFileSync('dr' + 'aft', 'made')"`);
  await agent.stop();
  sh('git worktree remove --force ../tree');
  await restore(['tree']);
  assert.equal(box.read('tree/draft'), 'made');
});

test('a worktree of a bare repository is made again', async (t) => {
  const { box } = createProject(t);
  shell(
    box,
    box.dir,
    'git clone -q --bare app site/.bare; cd site; echo "gitdir: .bare" > .git; git worktree add -q fix',
  );
  box.write('site/fix/draft', 'draft');
  await sessionIn(box, box.path('site')).run('git worktree remove --force fix && git branch -qD fix');
  await box.ok(['restore', 'fix'], { cwd: box.path('site') });
  assert.equal(shell(box, box.path('site/fix'), 'git status -sb'), '## fix\n?? draft\n');
});

test('a deleted project leaves its files for a new clone', async (t) => {
  const { box, app, sh, read, restore } = createProject(t);
  sh('git clone -q --bare . ../origin; echo mine >> a.txt; echo KEY=1 > .env');
  await sessionIn(box, box.dir).run('rm -rf app');
  await restoreIn(box, box.dir, ['app'], { to: box.path('rescue') });
  assert.deepEqual(Object.keys(filesOf(box.path('rescue'))), ['.env', 'a.txt']);
  box.git(box.dir, 'clone', '--quiet', 'origin', app);
  await restore();
  assert.deepEqual([read('a.txt'), read('.env')], ['a\nmine\n', 'KEY=1\n']);
});

for (const [how, remove] of Object.entries({
  'with its branch': 'git worktree remove --force ../tree && git branch -D tree',
  'by rm': 'rm -rf ../tree',
})) {
  test(`a worktree that was removed ${how} is made again as it was`, async (t) => {
    const { box, app, agent, restore } = createProject(t);
    const tree = box.worktree(app, 'tree');
    shell(box, tree, `git commit -q --allow-empty -m Second; ${WORK}; rm -r data .gitignore`);
    const [before, commit] = [filesOf(tree), box.git(tree, 'rev-parse', 'HEAD')];
    assert.match((await agent.run(remove)).after, /discarded uncommitted work in .*\/tree /);
    assert.match(await restore(['../tree'], { dryRun: true }), /^Would make the worktree/);
    assert.ok(!fs.existsSync(tree));
    await restore(['tree']);
    assert.deepEqual(filesOf(tree), before);
    assert.equal(box.git(tree, 'log', '-1', '--format=%H %D'), `${commit} HEAD -> tree`);
  });
}

test('a worktree that a person removes after the turn comes back, and its branch that has moved stays', async (t) => {
  const { box, app, sh, restore } = createProject(t);
  const tree = box.worktree(app, 'app/trees/one');
  const [session, commit] = [sessionIn(box, tree), box.git(tree, 'rev-parse', 'HEAD')];
  await session.write('draft.txt', 'draft\n');
  await session.stop();
  sh('git worktree remove --force trees/one; git commit -q --allow-empty -m Second; git branch -f one');
  await assert.rejects(restore(['trees/one/draft.txt']), /has been removed/);
  assert.match(await restore(['trees/one']), /since the branch one has moved/);
  assert.equal(box.read(join(tree, 'draft.txt')), 'draft\n');
  assert.deepEqual(
    [box.git(tree, 'rev-parse', 'HEAD'), sh('git rev-parse one')],
    [commit, sh('git rev-parse main')],
  );
});

test('a dropped stash entry and a deleted branch are found again by the commands that restore gives', async (t) => {
  const { box, app, agent, sh, read } = createProject(t);
  sh(
    'git switch -qc idea; git commit -q --allow-empty -m Idea; git switch -q main; echo old >> a.txt; git stash -q',
  );
  await agent.run('git stash drop');
  await agent.run('git branch -D idea');
  const said = await box.ok(['restore'], { cwd: app });
  for (const command of said.match(/^ {2}git .*/gm)) sh(command);
  assert.equal(read('a.txt'), 'a\nold\n');
  assert.match(sh('git log --branches --format=%s'), /Idea/);
});
