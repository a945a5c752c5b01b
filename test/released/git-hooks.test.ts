// The git hooks as release 0.1.0 installed them are upgraded by init and by session start, and taken out by uninstall.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { prepareCheckout } from '../../lib/install/git-hooks/prepare.ts';
import { commitFile, createGitBox } from '../support/commits.ts';
import { pasteLines, useTools } from '../support/hook-tools.ts';
import { fingerprint } from '../support/sandbox.ts';
import { unpack } from './unpack.ts';

const open = (t, name = 'release-0.1.0-git-hooks.tar.gz') => createGitBox(t, unpack(t, name).box);

type Box = ReturnType<typeof open>;

const printedBy = async (box: Box, cwd: string, name: string) =>
  (await box.trySh(cwd, commitFile(name))).stderr;

/** What lies in the part of `.git` that a sandboxed command can write, besides data. */
const exposed = (app: string) =>
  Object.keys(fingerprint(join(app, '.git'))).filter((file) =>
    /^(rootbound\/(git-hook$|hooks)|hooks\.)/.test(file),
  );

const expected = (app: string) => ({
  moved: `pre-commit neighbour ${app}\n`,
  linked: `pre-commit neighbour ${app}\n`,
  extended: 'first\nadded\n',
  redirected: 'team\nadded\n',
});

const UPGRADES = {
  "status's command": async (box: Box, app: string) => {
    const [{ message, next }] = await box.status(app);
    assert.match(message, /a sandboxed command can change/);
    await box.sh(box.dir, next);
  },
  'session start': (box: Box, cwd: string) => {
    const { id, transcript } = box.session(cwd);
    const payload = {
      hook_event_name: 'SessionStart',
      source: 'startup',
      session_id: id,
      transcript_path: transcript,
      cwd,
    };
    return box.hook('session-start', payload);
  },
};

for (const [way, upgrade] of Object.entries(UPGRADES)) {
  test(`${way} moves a released install out of the sandbox's reach, and the user's hooks run as before`, async (t) => {
    const box = open(t);
    for (const name of Object.keys(expected(''))) {
      const app = box.path(name);
      assert.equal(await printedBy(box, app, 'a'), expected(app)[name]);
      assert.notDeepEqual(exposed(app), []);
      await upgrade(box, app);
      assert.deepEqual([exposed(app), (await box.status(app)).map(({ level }) => level)], [[], ['ok']], name);
      assert.equal(await printedBy(box, app, 'b'), expected(app)[name]);
      assert.equal(await box.refuses(app), true);
    }
  });
}

test("uninstall takes out a released install, and the user's hooks run as before", async (t) => {
  const box = open(t);
  await box.uninstall(box.dir);
  for (const name of Object.keys(expected(''))) {
    const app = box.path(name);
    assert.deepEqual([exposed(app), await box.refuses(app)], [[], false]);
    assert.equal(await printedBy(box, app, 'a'), expected(app)[name]);
  }
  assert.deepEqual(fs.readdirSync(box.path('moved/.git/hooks')), ['beside', 'post-checkout', 'pre-commit']);
});

test("a worktree that is added before the upgrade still runs the user's post-checkout", async (t) => {
  const box = open(t);
  assert.equal((await box.trySh(box.path('moved'), 'git worktree add -q ../side')).stderr, 'checked out\n');
});

test('hooks that pre-commit has since taken over still run and check after the upgrade', async (t) => {
  const box = open(t);
  useTools(box, 'pre-commit');
  const app = box.path('moved');
  await box.sh(
    app,
    'echo "repos: []" >.pre-commit-config.yaml; git add -A; git commit -qm team; pre-commit install',
  );
  prepareCheckout(box.root, app);
  assert.deepEqual([exposed(app), await box.refuses(app)], [[], true]);
  assert.equal(await printedBy(box, app, 'a'), `pre-commit.legacy neighbour ${app}\n`);
});

test('init and status name a shared block and a pasted line that call the old path, and lead to new ones', async (t) => {
  const box = open(t);
  const [husky, pasted] = [box.path('husky'), box.path('pasted')];
  const worktree = join(husky, '.claude/worktrees/w1');
  assert.equal(await printedBy(box, worktree, 'a'), '');
  prepareCheckout(box.root, husky);
  assert.equal(await printedBy(box, worktree, 'b'), 'team\n');
  box.git(husky, 'worktree', 'remove', worktree);
  for (const app of [husky, pasted]) {
    if (app === pasted) box.git(app, 'config', '--global', 'core.hooksPath', '~/hooks');
    prepareCheckout(box.root, app);
    assert.deepEqual(exposed(app), []);
    const [{ level, message, next }] = await box.status(app);
    assert.match(`${level} ${message}`, /^problem rootbound's lines in \S+\/post-checkout, .* Replace them/);
    assert.ok((await box.ok(['init'], { cwd: app })).includes(message));
    await pasteLines(box, app, await box.sh(box.dir, next));
    prepareCheckout(box.root, app);
    assert.deepEqual([exposed(app), await box.refuses(app), (await box.status(app)).length], [[], true, 1]);
  }
});

test('after the upgrade, nothing in the writable part of .git chooses what runs', async (t) => {
  const box = open(t, 'release-0.1.0.tar.gz');
  const app = box.path('shop');
  prepareCheckout(box.root, app);
  const stray = `#!/bin/sh\ntouch '${box.path('ran')}'\n`;
  for (const file of [
    'rootbound/git-hook',
    'rootbound/hooks/pre-commit',
    'hooks.before-rootbound/pre-commit',
    'other/rootbound/bin/hook',
  ]) {
    box.write(join(app, '.git', file), stray, 0o755);
  }
  box.write(
    join(app, '.git/rootbound/git-hooks.json'),
    JSON.stringify({ version: 1, root: join(app, '.git/other'), shared: false }),
  );
  prepareCheckout(box.root, app);
  const { id, env } = box.session(app);
  await box.sh(app, commitFile('a'), env);
  assert.deepEqual(box.linked(app), [id]);
  await box.uninstall(app);
  await box.sh(app, commitFile('b'));
  assert.equal(fs.existsSync(box.path('ran')), false);
});
