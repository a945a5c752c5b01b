import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession, startSession, userFiles } from '../support/stores.ts';

/** git works there, takes it for a checkout of its own, and keeps its objects under `project`. */
function assertBelongs(box, checkout: string, project: string) {
  assert.equal(box.git(box.path(checkout), 'rev-parse', '--show-toplevel'), box.path(checkout));
  assert.ok(
    box.git(box.path(checkout), 'rev-parse', '--absolute-git-dir').startsWith(`${box.path(project)}/`),
    checkout,
  );
  box.git(box.path(checkout), 'status');
}

const listed = (box, project: string) =>
  [...box.git(box.path(project), 'worktree', 'list', '--porcelain').matchAll(/^(?:worktree (.*)|prunable)/gm)]
    .map(([, path]) => path?.replace(`${box.dir}/`, '') ?? 'PRUNABLE')
    .sort((a, b) => a.localeCompare(b));

/** A nested worktree, a far one and one with a relative pointer, and a submodule in each. */
async function tangle(box) {
  const app = box.repo('app');
  box.git(app, 'submodule', 'add', '--quiet', box.repo('library'), 'lib');
  box.git(app, 'commit', '--quiet', '--message', 'Library');
  for (const path of ['app/trees/nested', 'far', 'relative'])
    box.git(box.worktree(app, path), 'submodule', 'update', '--quiet', '--init');
  box.write('relative/.git', 'gitdir: ../app/.git/worktrees/relative\n');
  await startSession(box, claudeSession(box, app));
}

for (const how of ['mv', 'plain mv']) {
  test(`after ${how} every worktree and submodule works`, async (t) => {
    const box = createSandbox(t);
    await tangle(box);
    box.folder('deeper');
    if (how === 'plain mv') fs.renameSync(box.path('app'), box.path('deeper/shop'));
    const before = userFiles(box);
    await box.ok(how === 'mv' ? ['mv', 'app', 'deeper/shop'] : ['carry', '--apply', '-C', 'deeper/shop']);
    for (const checkout of ['deeper/shop', 'deeper/shop/trees/nested', 'far', 'relative']) {
      for (const path of [checkout, `${checkout}/lib`]) assertBelongs(box, path, 'deeper/shop');
    }
    assert.deepEqual(listed(box, 'deeper/shop'), [
      'deeper/shop',
      'deeper/shop/trees/nested',
      'far',
      'relative',
    ]);
    assert.equal(
      (await box.json(['carry', '--from', box.path('app'), '--apply', '-C', 'deeper/shop'])).changed,
      0,
    );
    await box.ok(['undo', '-C', 'deeper/shop']);
    assert.deepEqual(userFiles(box), before);
  });
}

for (const how of ['cp', 'plain cp']) {
  test(`after ${how} the copy has only its own worktrees, and the original's are not rewired`, async (t) => {
    const box = createSandbox(t);
    await tangle(box);
    const original = () => ['app', 'far', 'relative'].map((name) => fingerprint(box.path(name)));
    const before = original();
    if (how === 'plain cp') await box.run('cp', ['-R', 'app', 'copy']);
    await box.ok(how === 'cp' ? ['cp', 'app', 'copy'] : ['carry', '--apply', '-C', 'copy/trees/nested']);
    for (const path of ['copy/lib', 'copy/trees/nested', 'copy/trees/nested/lib'])
      assertBelongs(box, path, 'copy');
    assert.deepEqual(listed(box, 'copy'), ['copy', 'copy/trees/nested']);
    assert.deepEqual(original(), before);
  });
}

test('a worktree with a submodule is moved by itself', async (t) => {
  const box = createSandbox(t);
  await tangle(box);
  await box.ok(['mv', 'relative', 'one/level/down']);
  fs.renameSync(box.path('far'), box.path('one/renamed'));
  await box.ok(['carry', '--apply', '-C', 'one/renamed']);
  for (const path of ['one/level/down', 'one/level/down/lib', 'one/renamed', 'one/renamed/lib'])
    assertBelongs(box, path, 'app');
  assert.deepEqual(listed(box, 'app'), ['app', 'app/trees/nested', 'one/level/down', 'one/renamed']);
});

test("the copy of a linked worktree is a worktree of its own, and never moves the original's branch", async (t) => {
  const box = createSandbox(t);
  const feature = box.worktree(box.repo('app'), 'feature');
  const { id } = claudeSession(box, feature);
  const [before, head] = [userFiles(box), box.git(feature, 'rev-parse', 'HEAD')];
  await box.ok(['cp', 'feature', 'twin']);
  await box.ok(['undo', '-C', 'twin']);
  assert.deepEqual(userFiles(box), before);
  await box.ok(['cp', 'feature', 'twin']);
  box.git(box.path('twin'), 'commit', '--allow-empty', '--message', 'Twin');
  assert.equal(box.git(feature, 'rev-parse', 'HEAD'), head);
  assert.deepEqual(listed(box, 'app'), ['app', 'feature', 'twin']);
  assert.equal((await box.json(['sessions', '-C', 'twin'])).filter((session) => session.id === id).length, 2);
});

test('a bare layout moves', async (t) => {
  const box = createSandbox(t);
  box.git(box.folder('layout'), 'clone', '--quiet', '--bare', box.repo('source'), '.bare');
  box.write('layout/.git', 'gitdir: ./.bare\n');
  box.git(box.path('layout'), 'worktree', 'add', '--quiet', 'main');
  await startSession(box, claudeSession(box, box.path('layout/main')));
  fs.renameSync(box.path('layout'), box.path('moved'));
  await box.ok(['carry', '--apply', '-C', 'moved']);
  assertBelongs(box, 'moved/main', 'moved');
  assert.deepEqual(
    (await box.json(['sessions', '-C', 'moved/main'])).map(({ cwd }) => cwd),
    [box.path('moved/main')],
  );
});

for (const where of ['src', 'src/app']) {
  test(`after a plain mv of their parent, a carry in ${where} finds the worktree beside the project`, async (t) => {
    const box = createSandbox(t);
    await startSession(box, claudeSession(box, box.worktree(box.repo('code/app'), 'code/feature')));
    fs.renameSync(box.path('code'), box.path('src'));
    await box.ok(['carry', '--apply', '-C', where]);
    assertBelongs(box, 'src/feature', 'src/app');
    assert.deepEqual(
      (await box.json(['sessions', '-C', 'src/app'])).map(({ cwd }) => cwd),
      [box.path('src/feature')],
    );
  });
}

test('with no mark, a nested worktree gives a copy away', async (t) => {
  const box = createSandbox(t);
  claudeSession(box, box.worktree(box.repo('app'), 'app/trees/nested'));
  await box.run('cp', ['-R', 'app', 'copy']);
  assert.match(await box.ok(['carry', '--apply', '-C', 'copy']), /copy was copied from \S+app/);
  assertBelongs(box, join('copy', 'trees/nested'), 'copy');
});

test("a copy runs its own hooks, though Claude Code had made the original's hooks path absolute", async (t) => {
  const box = createSandbox(t);
  box.git(box.repo('app'), 'config', 'core.hooksPath', box.folder('app/.githooks'));
  await box.ok(['cp', 'app', 'a #copy']);
  assert.equal(box.git(box.path('a #copy'), 'config', 'core.hooksPath'), box.path('a #copy/.githooks'));
});
