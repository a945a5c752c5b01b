import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { fingerprint } from '../../support/sandbox.ts';
import { createPackageBox, workspace } from './support.ts';

async function installed(t, files: object, install: string) {
  const box = createPackageBox(t);
  const main = box.repo("it's main", files);
  await box.sh(main, `${install} && git add -A && git commit -qm Lock`);
  return {
    box,
    main,
    /** The folder that the import really leads to. */
    imported: (tree: string) => box.sh(join(tree, 'packages/web'), `node -p "require('@app/lib')"`),
    linked(name: string, ...folders: string[]) {
      const tree = box.worktree(main, name);
      for (const folder of folders)
        fs.symlinkSync(join(main, folder, 'node_modules'), join(tree, folder, 'node_modules'));
      return tree;
    },
  };
}

test('an npm workspace', async (t) => {
  const { box, main, imported, linked } = await installed(t, workspace(), 'npm install');
  const before = fingerprint(join(main, 'node_modules'));
  const nested = box.worktree(main, join(main, '.claude/worktrees/w'));
  const tree = linked('tree', '.');
  const judge = (line: string) => actAs(box, 'me').judge(tree, line);

  await checkCommands(
    t,
    judge,
    'deny',
    [
      'npm ci',
      'cd packages/web && npm ci',
      'npm clean-install --silent',
      'pnpm install',
      'pnpm add left-pad',
      'yarn',
      'yarn remove x',
      'yarn workspace web add x',
      'corepack pnpm install',
      'bun install',
    ],
    [
      'npm install',
      'npm test',
      'npm ci --dry-run',
      'npm ls',
      'rm node_modules && npm ci',
      'pnpm run build',
      'yarn test',
      'yarn link',
      'yarn workspace web test',
      '[ -d node_modules ] || npm ci',
      'pnpm add -g x',
      'echo npm ci',
    ],
  );
  await t.test('a link that the command itself makes counts', async () => {
    const line = 'ln -s ../../../node_modules . && npm ci';
    assert.equal((await actAs(box, 'nested').judge(nested, line))?.decision, 'deny');
  });
  await t.test('an install passes in a worktree with no link, and in main', async () => {
    assert.equal(await actAs(box, 'nested').judge(nested, 'npm ci'), undefined);
    assert.equal(await actAs(box, 'main').judge(main, 'npm ci'), undefined);
  });
  await t.test('main, and a worktree beside it with no install, borrow nothing', () => {
    assert.deepEqual([box.borrowed(main), box.borrowed(linked('bare'))], [[], []]);
  });
  for (const [how, checkout] of [
    ['further up', nested],
    ['that is a link', tree],
  ]) {
    await t.test(`a node_modules ${how} is found, and the command offered mends it`, async () => {
      const [found] = box.borrowed(checkout);
      assert.deepEqual(found.packages[0], { name: '@app/lib', leadsTo: await imported(checkout) });
      assert.equal(await actAs(box, how.replaceAll(' ', '-')).run(checkout, found.next), undefined);
      assert.equal(await imported(checkout), join(checkout, 'packages/lib'));
      assert.deepEqual(box.borrowed(checkout), []);
    });
  }
  await t.test('npm install, which passes, leaves main alone', async () => {
    await box.sh(linked('replaced', '.'), 'npm install');
    assert.deepEqual(fingerprint(join(main, 'node_modules')), before);
  });
  await t.test('npm ci, which is refused, would empty main', async () => {
    await box.sh(linked('emptying', '.'), 'npm ci');
    assert.deepEqual(fs.readdirSync(join(main, 'node_modules')), []);
  });
});

test('a pnpm workspace, whose links lie in its members', async (t) => {
  const files = { ...workspace('workspace:*'), 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' };
  const { box, main, imported, linked } = await installed(t, files, 'pnpm install');
  const tree = linked('tree', '.', 'packages/web');
  const me = actAs(box, 'me');

  await t.test("the member's link is found", async () => {
    assert.deepEqual(box.borrowed(tree)[0].packages, [{ name: '@app/lib', leadsTo: await imported(tree) }]);
  });
  await t.test("an install is refused while a member's link is left", async () => {
    assert.equal((await me.judge(tree, 'rm node_modules && pnpm install'))?.decision, 'deny');
  });
  await t.test('after the command that the refusal offers, each checkout has its own', async () => {
    await me.run(tree, /install again: (.*)/.exec((await me.judge(tree, 'pnpm install')).reason)[1]);
    assert.equal(await me.run(tree, 'pnpm install'), undefined);
    assert.deepEqual(
      [await imported(tree), await imported(main)],
      [tree, main].map((top) => join(top, 'packages/lib')),
    );
  });
  await t.test('the install that is refused would point main at the worktree', async () => {
    const other = linked('other', '.', 'packages/web');
    await box.sh(other, 'pnpm install');
    assert.notEqual(await imported(main).catch(() => ''), join(main, 'packages/lib'));
  });
});

test('a yarn workspace', async (t) => {
  const { box, main, imported, linked } = await installed(t, workspace(), 'yarn --offline');
  const tree = linked('tree', '.');

  await t.test('the command that the notice offers gives the worktree its own', async () => {
    assert.equal(await actAs(box, 'me').run(tree, box.borrowed(tree)[0].next), undefined);
    assert.deepEqual(
      [await imported(tree), await imported(main)],
      [tree, main].map((top) => join(top, 'packages/lib')),
    );
  });
  await t.test("the install that is refused would change main's packages", async () => {
    const [other, before] = [linked('other', '.'), fingerprint(join(main, 'node_modules'))];
    fs.rmSync(join(other, 'packages/web'), { recursive: true });
    await box.sh(other, 'yarn --offline');
    assert.notDeepEqual(fingerprint(join(main, 'node_modules')), before);
  });
});

test('sharing ordinary dependencies is no news', (t) => {
  const box = createPackageBox(t);
  const main = box.repo('app', { '.gitignore': 'node_modules\n', 'package.json': '{}' });
  const modules = join(main, 'node_modules');
  box.write(join(modules, 'plain/index.js'), '');
  box.write(join(modules, '.pnpm/stored@1/node_modules/stored/index.js'), '');
  fs.symlinkSync('.pnpm/stored@1/node_modules/stored', join(modules, 'stored'));
  fs.symlinkSync(box.repo('another-project'), join(modules, 'linked'));
  fs.symlinkSync('nowhere', join(modules, 'dangling'));
  fs.symlinkSync('loop', join(modules, 'loop'));
  const tree = box.worktree(main, join(main, 'trees/w'));
  fs.symlinkSync(modules, join(tree, 'node_modules'));
  assert.deepEqual(box.borrowed(tree), []);
});
