// Repositories and environments that differ from the usual one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { commitFile, createGitBox, jsonLines, TRANSCRIPT } from '../support/commits.ts';
import { useTools } from '../support/hook-tools.ts';

for (const [version, tools] of Object.entries({ "the system's git": [], 'the newest git': ['git'] })) {
  test(`with ${version}, committing a merge in a partial, sparse clone fetches nothing`, async (t) => {
    const box = createGitBox(t);
    useTools(box, ...tools);
    const origin = box.repo('origin');
    await box.sh(
      origin,
      `git config uploadpack.allowFilter true; git switch -qc side; mkdir far; ${commitFile('far/a')}; ${commitFile('far/b')}; git switch -q main`,
    );
    await box.sh(box.dir, `git clone -q --filter=blob:none --sparse file://${origin} app`);
    const app = box.path('app');
    await box.install(app);
    await box.sh(app, 'git merge -q --no-ff --no-commit origin/side');
    const trace = box.write('trace', '');
    box.write('app/chat', TRANSCRIPT);
    const refused = await box.trySh(app, 'git add chat; git commit -qm merge', { GIT_TRACE: trace });
    assert.match(refused.stderr, /chat: a transcript/);
    await box.sh(app, 'git rm -qf chat; git commit -qm merge', { ...box.session(app).env, GIT_TRACE: trace });
    assert.match(box.read(trace), /git cat-file/);
    assert.doesNotMatch(box.read(trace), /git fetch/);
  });
}

test('with reftable, a pick is not claimed, and a pick and a squash keep their links', async (t) => {
  const box = createGitBox(t);
  useTools(box, 'git');
  box.env.GIT_DEFAULT_REF_FORMAT = 'reftable';
  const app = await box.hookedRepo();
  assert.ok(fs.existsSync(join(app, '.git/reftable')));
  const [author, picker] = [box.session(app), box.session(app)];
  await box.sh(app, `git switch -qc side; ${commitFile('a')}`);
  await box.sh(app, commitFile('b'), author.env);
  const other = box.path('other');
  await box.sh(app, `git worktree add -q ${other} main; cd ${other}; ${commitFile('c')}`);
  await box.sh(other, 'git cherry-pick side~ side', picker.env);
  assert.deepEqual([box.linked(other, 'HEAD~'), box.linked(other)], [[], [author.id]]);
  await box.sh(other, 'git rebase -qf HEAD~2', picker.env);
  assert.deepEqual([box.linked(other, 'HEAD~'), box.linked(other)], [[], [author.id]]);
  await box.sh(other, 'git reset -q --soft HEAD~2; git commit -qm both');
  assert.deepEqual(box.linked(other), [author.id]);
});

for (const [layout, script] of Object.entries({ plain: '', redirected: 'git config core.hooksPath own' })) {
  test(`with only git on PATH, ${layout} hooks still run, check and link`, async (t) => {
    const box = createGitBox(t);
    const app = box.newRepo();
    const own = '#!/bin/sh\nread -r line; echo "$1 ${#line}"\n';
    box.write(join(app, script ? 'own' : '.git/hooks', 'post-rewrite'), own, 0o755);
    await box.sh(app, script);
    await box.install(app);
    fs.symlinkSync(await box.sh(app, 'command -v git'), join(box.folder('only-git'), 'git'));
    const bare = `PATH=${box.path('only-git')}; `;
    const { id, env } = box.session(app);
    assert.equal((await box.trySh(app, bare + commitFile('a'), env)).stderr, '');
    assert.equal((await box.trySh(app, `${bare}git commit -q --amend -m b`)).stderr, 'amend 81\n');
    assert.deepEqual(box.linked(app), [id]);
    box.write(join(app, 'chat'), TRANSCRIPT);
    assert.match(
      (await box.trySh(app, `${bare}git add chat; git commit -qm c`)).stderr,
      /chat: a transcript/,
    );
  });
}

test("a person's rebase, and a commit of logs with a session id, start no Node", async (t) => {
  const box = createGitBox(t);
  const app = await box.hookedRepo();
  await box.sh(app, commitFile('a'), box.session(app).env);
  box.write(
    join(app, 'log'),
    jsonLines({ sessionId: 'a', type: 'click', uuid: 'b', timestamp: 1 }, { session_id: 'a', text: 'b' }),
  );
  const starts = box.nodeStarts();
  await box.sh(app, `git add log; ${commitFile('b')}; ${commitFile('c')}; git rebase -qf HEAD~2`, starts.env);
  assert.equal(starts.count(), 0);
});
