import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { otherDisk, twoDisks } from '../support/disks.ts';
import { createProject, filesOf, restoreIn, savesIn, SESSION, sessionIn, shell } from './support.ts';

test('later turns do not hide a loss, and restore says that older save points have more', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo one > one.txt; echo two > two.txt');
  await agent.run('rm one.txt');
  await agent.run('rm two.txt');
  for (const turn of ['1', '2']) {
    await agent.prompt();
    await agent.write('later.txt', turn, 'Edit');
    await agent.stop();
  }
  sh('git add . && git commit -qm Later');
  assert.match(
    await restore(),
    /before `rm two.txt`[^]*Older save points have 1 more discarded file: one\.txt/,
  );
  assert.match(await restore(), /before `rm one.txt`/);
  assert.equal(await restore(), '');
  assert.deepEqual([read('one.txt'), read('two.txt')], ['one\n', 'two\n']);
});

for (const [where, command] of Object.entries({
  'a commit on another branch': 'git switch -qc b; git add .; git commit -qm B; git switch -q main',
  'a commit, after one more edit':
    'echo x | tee -a a.txt new.txt; git switch -qc b; git add .; git commit -qm B; git switch -q main',
  'a commit that is dated long ago':
    'git switch -qc b; git add .; GIT_COMMITTER_DATE=2001-01-01T00:00 git commit -qm B; git switch -q main',
  'the stash, under a later entry': 'git stash -qu; echo other > a.txt; git stash -q',
  'the stash, with other line ends': 'git -c core.autocrlf=input stash -qu',
  'other names': 'mv new.txt src/renamed.txt; cp a.txt copy.txt; git checkout -q a.txt',
})) {
  test(`work that went on into ${where} is not discarded`, async (t) => {
    const { agent, sh, restore } = createProject(t);
    sh(String.raw`printf 'a\r\nmine\r\n' > a.txt; printf 'new\r\n' > new.txt`);
    await agent.prompt();
    sh(command);
    assert.equal(await restore(), '');
    await agent.stop();
    assert.equal(await restore(), '');
  });
}

for (const [how, command] of [
  ['a rebase', 'git commit -q --allow-empty -m Next; cd ../tree; git rebase -q main; git switch -qd main'],
  ["the worktree's removal", 'git worktree remove ../tree'],
]) {
  test(`a draft that was edited and committed is not discarded after ${how}`, async (t) => {
    const { box, app, sh, saves } = createProject(t);
    const agent = sessionIn(box, box.worktree(app, 'tree'));
    await agent.write('a.txt', 'a\ndraft\n', 'Edit');
    await agent.stop();
    await agent.write('a.txt', 'a\nfinal\n', 'Edit');
    await agent.run('git commit -qam Final');
    await agent.stop();
    sh(command);
    assert.deepEqual((await saves()).map(({ files, discarded }) => [files, discarded]).at(-1), [
      ['a.txt'],
      [],
    ]);
  });
}

test('a file that was renamed and then edited is not discarded', async (t) => {
  const { agent, sh, restore } = createProject(t);
  sh('seq 9 > one.txt; seq 20 29 > two.txt');
  await agent.run('mv one.txt first.txt');
  sh('echo all new > first.txt; mv two.txt second.txt; echo 30 >> second.txt');
  await agent.stop();
  assert.equal(await restore(), '');
});

test('work that a reset to another commit has wiped is discarded', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo second > a.txt; git commit -qam Second; echo mine > a.txt');
  await agent.run('git reset --hard HEAD~1');
  await restore();
  assert.equal(read('a.txt'), 'mine\n');
});

test('a later commit of another file does not hide what a reset to another commit has wiped', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo second > a.txt; git commit -qam Second; echo mine > a.txt');
  await agent.run('git reset --hard HEAD~1');
  sh('echo later > src/b.txt; git commit -qam Later');
  await agent.prompt();
  await restore();
  assert.equal(read('a.txt'), 'mine\n');
});

test('a restore does not take back what was committed to a file after its loss', async (t) => {
  const { agent, sh, restore } = createProject(t);
  sh('echo second > a.txt; git commit -qam Second; echo mine > a.txt');
  await agent.run('git reset --hard HEAD~1');
  sh('echo later > a.txt; GIT_COMMITTER_DATE=2099-01-01T00:00 git commit -qam Later');
  assert.equal(await restore(), '');
});

test('what was left out of a commit, and wiped by the same command, is discarded', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt');
  await agent.run('git commit -qm Part && git reset --hard');
  await restore();
  assert.equal(read('a.txt'), 'a\nstaged\nunstaged\n');
});

test('a change of mode alone is discarded, told of and brought back', async (t) => {
  const { app, agent, sh, restore } = createProject(t);
  sh('chmod 755 a.txt');
  assert.match((await agent.run('git reset --hard')).after, /discarded .*: a\.txt/);
  await restore();
  assert.equal(fs.statSync(join(app, 'a.txt')).mode & 0o777, 0o755);
  assert.equal(await restore(), '');
});

for (const command of [
  'git stash && git merge theirs && git stash pop',
  'git stash && git switch theirs && git stash pop && git commit -am Mine',
]) {
  test(`work that is merged into a newer file is not lost: ${command}`, async (t) => {
    const { agent, sh, restore } = createProject(t);
    sh(
      'seq 20 > a.txt; git commit -qam Long; git switch -qc theirs; sed -i 1d a.txt; git commit -qam Theirs',
    );
    sh('git switch -q main; echo mine >> a.txt');
    await agent.prompt();
    assert.equal((await agent.run(command)).after, undefined);
    await agent.stop();
    assert.equal(await restore(), '');
  });
}

test('save points outlast a git folder that is deleted and begun anew', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo mine > notes.txt');
  await agent.run('rm -rf .git notes.txt && git init -q');
  await restore();
  assert.equal(read('notes.txt'), 'mine\n');
});

test('a worktree that was emptied before its removal comes back with a word on what it had', async (t) => {
  const { box, app, sh, restore } = createProject(t);
  const tree = box.worktree(app, 'tree');
  const agent = sessionIn(box, tree);
  await agent.write('notes.txt', 'notes\n');
  await agent.run('git clean -fd');
  await agent.stop();
  sh('git worktree remove ../tree');
  assert.match(await restore([tree]), /Older save points have 1 more discarded file: notes\.txt/);
});

test('a file with newer uncommitted changes is left, and named', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo mine | tee a.txt src/b.txt');
  await agent.run('git reset --hard');
  sh('echo newer > a.txt');
  assert.match(await restore(), /Restored 1 file[^]*Left a\.txt, which has newer uncommitted changes/);
  assert.deepEqual([read('a.txt'), read('src/b.txt')], ['newer\n', 'mine\n']);
});

test('what the index held comes back with --staged', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo staged > a.txt; git add a.txt; echo working > a.txt');
  await agent.run('git reset --hard');
  assert.match(await restore(), /The index held other content for a\.txt/);
  assert.equal(read('a.txt'), 'working\n');
  await restore(['a.txt'], { staged: true });
  assert.equal(read('a.txt'), 'staged\n');
});

test('work that only the index held is discarded once the index has lost it', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo staged > a.txt; git add a.txt; git show HEAD:a.txt > a.txt');
  await agent.prompt();
  assert.equal(await restore(), '');
  await agent.run('git reset --hard');
  await restore();
  assert.equal(read('a.txt'), 'staged\n');
});

test('restoring a file twice does not discard it again', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo mine > a.txt');
  await agent.run('git reset --hard');
  await restore(['a.txt']);
  await restore(['a.txt']);
  assert.equal(read('a.txt'), 'mine\n');
});

test('a folder gets its lost files back, and the others in it are not set back', async (t) => {
  const { agent, sh, read, restore } = createProject(t);
  sh('echo lost > src/lost.txt; echo first > src/kept.txt');
  await agent.prompt();
  sh('echo second >> src/kept.txt');
  await agent.run('rm src/lost.txt');
  await restore(['src']);
  assert.deepEqual([read('src/lost.txt'), read('src/kept.txt')], ['lost\n', 'first\nsecond\n']);
});

test('nothing is written through a symlink, and no folder is replaced', async (t) => {
  const { box, agent, sh, read, restore } = createProject(t);
  sh('mkdir notes; echo plan > notes/plan.md; echo mine | tee link folder');
  await agent.run('rm -r notes link folder');
  const outside = box.write('outside/file', 'outside\n');
  sh('ln -s ../outside notes; ln -s ../outside/file link; mkdir folder');
  const said = await restore(['notes/plan.md', 'link', 'folder'], { from: '1' });
  assert.match(said, /Left folder: it is a folder now\.\nLeft notes\/plan\.md: notes is a symlink now\./);
  assert.deepEqual(
    [read('link'), box.read(outside), fs.readdirSync(box.path('outside'))],
    ['mine\n', 'outside\n', ['file']],
  );
});

test('a worktree is not made again through a symlink', async (t) => {
  const { box, app, sh, restore } = createProject(t);
  await sessionIn(box, box.worktree(app, 'app/data/tree')).stop();
  sh('git worktree remove data/tree; rmdir data; mkdir ../outside; ln -s ../outside data');
  await assert.rejects(restore(['tree']), /something else is there now/);
  assert.deepEqual(fs.readdirSync(box.path('outside')), []);
});

test('a file that is too large to be saved first is not overwritten', async (t) => {
  const { app, agent, sh, restore } = createProject(t);
  sh('echo small > file');
  await agent.prompt();
  fs.truncateSync(join(app, 'file'), 51 * 2 ** 20);
  assert.match(await restore(['file']), /Left file: what is there now could not be saved first/);
  assert.equal(fs.statSync(join(app, 'file')).size, 51 * 2 ** 20);
});

test('the command line', async (t) => {
  const { box, app, agent, sh, read } = createProject(t);
  const rootbound = (...words: string[]) => box.ok(words, { cwd: app });
  await t.test('says so when there is nothing to restore', async () =>
    assert.match(await rootbound('restore'), /^Nothing to restore/),
  );
  sh('echo SECRET-CONTENT > a.txt; echo dash > ./-n');
  await agent.run('git reset --hard; rm ./-n; cat > /dev/null <<END\nSECRET-CONTENT\nEND');
  const wiped = filesOf(app);
  await t.test('lists names and no content', async () => {
    const [table, json] = [await rootbound('saves'), await rootbound('saves', 'a.txt', '--json')];
    assert.match(
      table,
      /^1 +\d\d:\d\d +\. +before `git reset --hard; .*` +claude 0b6a1f52 +2, 2 discarded$/m,
    );
    assert.doesNotMatch(table + json, /SECRET/);
    const [{ id, session, branch, discarded }] = JSON.parse(json);
    assert.deepEqual([id, session, branch, discarded], ['1', SESSION, 'main', ['a.txt']]);
  });
  await t.test('leaves the checkout alone with --dry-run and --to', async () => {
    assert.match(await rootbound('restore', '--dry-run'), /^Would restore 2 files/);
    box.write('out/-n', 'taken\n');
    const { status, stdout } = await box.rootbound(['restore', '--from', '1', '--to', '../out'], {
      cwd: app,
    });
    assert.deepEqual(
      [status, box.read('out/a.txt'), box.read('out/-n')],
      [1, 'SECRET-CONTENT\n', 'taken\n'],
      stdout,
    );
    assert.deepEqual(filesOf(app), wiped);
  });
  await t.test('names an id that it does not know', async () => {
    const { status, stderr } = await box.rootbound(['restore', '--from', '99'], { cwd: app });
    assert.equal(status, 1);
    assert.match(stderr, /no save point "99"/);
  });
  await t.test('gives a way back that works', async () => {
    const said = await rootbound('restore', 'a.txt', '--', '-n');
    assert.deepEqual([read('a.txt'), read('-n')], ['SECRET-CONTENT\n', 'dash\n']);
    sh(/To go back.*\n(.*)/.exec(said)[1]);
    assert.equal(read('a.txt'), 'a\n');
  });
});

async function discardedInWorktree(t) {
  const project = createProject(t);
  const { box, app, agent, sh } = project;
  const tree = box.worktree(app, 'app/data/tree');
  await box.hook('session-start', { session_id: SESSION, cwd: app });
  sh('echo mine > a.txt; echo theirs > data/tree/draft.txt');
  await sessionIn(box, tree).stop();
  await agent.run('git reset --hard');
  sh('git worktree remove --force data/tree');
  const comesBackIn = async (top: string) => {
    await restoreIn(box, top);
    await restoreIn(box, top, ['data/tree']);
    assert.deepEqual(
      [box.read(join(top, 'a.txt')), box.read(join(top, 'data/tree/draft.txt'))],
      ['mine\n', 'theirs\n'],
    );
  };
  return { ...project, comesBackIn };
}

test('save points follow mv and its undo, and not a new project at the old path', async (t) => {
  const { box, app, comesBackIn } = await discardedInWorktree(t);
  await box.ok(['mv', 'app', 'shop']);
  box.git(box.dir, 'clone', '--quiet', 'shop', 'app');
  assert.deepEqual([(await savesIn(box, app)).length, (await savesIn(box, box.path('shop'))).length], [0, 2]);
  fs.rmSync(app, { recursive: true });
  await box.ok(['undo', '-C', 'shop']);
  await comesBackIn(app);
});

test('save points follow a plain mv to another file system', twoDisks, async (t) => {
  const { box, comesBackIn } = await discardedInWorktree(t);
  const moved = join(otherDisk(t), 'app');
  shell(box, box.dir, `mv app ${moved}`);
  await comesBackIn(moved);
});

test('save points follow mv to another file system, of a project that bears no mark', twoDisks, async (t) => {
  const { box, agent, sh } = createProject(t);
  sh('echo mine > a.txt');
  await agent.run('git reset --hard');
  const moved = join(otherDisk(t), 'app');
  await box.ok(['mv', 'app', moved]);
  await restoreIn(box, moved);
  assert.equal(box.read(join(moved, 'a.txt')), 'mine\n');
});

test('save points follow a carry to a new clone', async (t) => {
  const { box, app, agent, sh } = createProject(t);
  await box.hook('session-start', { session_id: SESSION, cwd: app });
  sh('echo mine > a.txt');
  await agent.stop();
  shell(box, box.dir, 'git clone -q app shop; rm -rf app');
  await box.ok(['carry', '--from', app, '--apply'], { cwd: box.path('shop') });
  await restoreIn(box, box.path('shop'));
  assert.equal(box.read('shop/a.txt'), 'mine\n');
});

test('a copy has save points of its own, even when it is gone', async (t) => {
  const { box, app, saves } = await discardedInWorktree(t);
  const before = await saves();
  shell(box, box.dir, 'cp -a app copy; echo copy > copy/copy.txt');
  await sessionIn(box, box.path('copy')).stop();
  assert.deepEqual(
    (await savesIn(box, box.path('copy'))).map(({ files }) => files),
    [['copy.txt']],
  );
  fs.rmSync(box.path('copy'), { recursive: true });
  assert.deepEqual(await savesIn(box, app), before);
});

test("a new worktree does not get the save points of an earlier one with git's same name for it", async (t) => {
  const { box, app, sh } = createProject(t);
  const first = box.worktree(app, 'one/tree');
  box.write('one/tree/draft.txt', 'draft\n');
  await sessionIn(box, first).stop();
  sh('git worktree remove --force ../one/tree; git worktree add -q --detach ../two/tree');
  await sessionIn(box, box.path('two/tree')).prompt();
  assert.equal(await restoreIn(box, box.path('two/tree')), '');
  assert.match(
    await box.ok(['restore'], { cwd: app }),
    /The removed worktree .*one\/tree has 1 discarded file/,
  );
});

test("undo after a worktree's removal says what it undoes, and names restore", async (t) => {
  const { box, app, sh } = createProject(t);
  const tree = box.worktree(app, 'tree');
  const line = {
    type: 'user',
    sessionId: SESSION,
    cwd: tree,
    uuid: 'u',
    message: { role: 'user', content: 'Go' },
  };
  const transcript = box.write(
    `${box.config}/projects/${tree.replace(/\W/g, '-')}/${SESSION}.jsonl`,
    `${JSON.stringify(line)}\n`,
  );
  box.write('tree/draft.txt', 'draft\n');
  await box.hook('stop', { session_id: SESSION, cwd: tree, transcript_path: transcript });
  sh('git worktree remove --force ../tree');
  assert.match((await box.rootbound(['undo'], { cwd: app })).stderr, /brings back no files[^]*restore/);
  await box.ok(['carry', '--apply'], { cwd: app });
  const said = await box.ok(['undo'], { cwd: app });
  assert.match(said, /^Undo: sessions go back to the removed worktree .*\/tree[^]*brings back no files/);
  sh(/^ {2}(.* restore .*)/m.exec(said)[1]);
  assert.equal(box.read('tree/draft.txt'), 'draft\n');
});
