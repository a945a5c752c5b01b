import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { prepareCheckout } from '../../../lib/install/git-hooks/prepare.ts';
import { readRegistry } from '../../../lib/store/registry.ts';
import { commitFile, createGitBox, TRANSCRIPT } from '../../support/commits.ts';
import { fingerprint } from '../../support/sandbox.ts';

const box = createGitBox({ after });
const hookIn = (app: string, name: string, text: string | Buffer, mode = 0o755) =>
  box.write(join(app, '.git/hooks', name), text, mode);
const hooksOf = (app: string) => fingerprint(join(app, '.git'), /^(?!hooks|config$)/);

test('init installs, changes nothing the second time, and uninstall reaches a repository that was moved', async (t) => {
  const own = createGitBox(t);
  const [app, other] = [own.repo('app'), own.repo('other')];
  const before = hooksOf(app);
  await own.ok(['init'], { cwd: app });
  await own.ok(['init', '-C', other]);
  assert.equal((await own.json(['init'], { cwd: app })).changed, false);
  assert.equal(own.git(app, 'status', '--porcelain'), '');
  await own.ok(['mv', 'app', 'moved']);
  await own.ok(['cp', 'moved', 'copy']);
  assert.equal(await own.refuses(own.path('moved')), true);
  await own.ok(['uninstall']);
  for (const name of ['moved', 'copy', 'other']) assert.deepEqual(hooksOf(own.path(name)), before, name);
});

test('an existing hook in another language keeps its arguments, input, name, neighbours and status', async () => {
  const app = box.newRepo();
  const log = box.write('calls', '');
  hookIn(app, 'settings.txt', 'beside');
  hookIn(
    app,
    'any.cjs',
    `#!${process.execPath}
    const fs = require('fs'), path = require('path'), self = process.argv[1];
    const seen = [path.basename(self), fs.readFileSync(path.dirname(self) + '/settings.txt', 'utf8'), process.argv.slice(2), fs.readFileSync(0, 'utf8')];
    fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(seen) + '\\n');
    process.exit(Number(process.env.STATUS ?? 0));`,
  );
  for (const name of ['post-rewrite', 'post-checkout'])
    fs.symlinkSync('any.cjs', join(app, '.git/hooks', name));
  const before = hooksOf(app);
  await box.install(app);
  const { id, env } = box.session(app);
  await box.sh(app, commitFile('a'), env);
  const old = box.git(app, 'rev-parse', 'HEAD');
  await box.sh(app, 'git commit -q --amend -m again');
  assert.deepEqual(JSON.parse(box.read(log)), [
    'post-rewrite',
    'beside',
    ['amend'],
    `${old} ${box.git(app, 'rev-parse', 'HEAD')}\n`,
  ]);
  assert.deepEqual(box.linked(app), [id]);
  assert.equal((await box.trySh(app, '.git/hooks/post-checkout a b 1', { STATUS: '7' })).status, 7);
  await box.uninstall(app);
  assert.deepEqual(hooksOf(app), before);
});

test('a binary, a disabled hook, a link into the tree and a link to another hook behave as before', async () => {
  const app = box.newRepo();
  box.write(join(app, 'scripts/hook'), 'echo "${0##*/}" >>"$(dirname "$0")/../../ran"\n', 0o755);
  fs.symlinkSync('../../scripts/hook', join(app, '.git/hooks/pre-commit'));
  fs.symlinkSync('pre-commit', join(app, '.git/hooks/commit-msg'));
  hookIn(app, 'prepare-commit-msg', '#!/bin/sh\nexit 1\n', 0o644);
  hookIn(app, 'post-checkout', fs.readFileSync('/usr/bin/false'));
  const before = hooksOf(app);
  await box.install(app);
  await box.sh(app, commitFile('a'));
  assert.equal(box.read(join(app, 'ran')), 'pre-commit\ncommit-msg\n');
  assert.equal((await box.trySh(app, 'git checkout -qb side')).status, 1);
  await box.uninstall(app);
  assert.deepEqual(hooksOf(app), before);
});

const WHERE = {
  sh: '#!/bin/sh -eu\necho "${0##*/} $(cd "$(dirname "$0")/../.." && pwd)"; exit 0',
  'bash with a main guard':
    '#!/usr/bin/env bash\n(return 0 2>/dev/null) && exit 0\necho "${0##*/} $(cd "${BASH_SOURCE%/*}/../.." && pwd)"\n',
  'sh that starts itself again':
    '#!/bin/sh\n[ -n "$BASH_VERSION" ] || exec bash "$0"\necho "${0##*/} $(cd "${0%/*}/../.." && pwd)"\n',
  'sh in Latin-1': Buffer.from('#!/bin/sh\n# \xe9\necho "${0##*/} $(cd "${0%/*}/../.." && pwd)"\n', 'latin1'),
  Node: `#!${process.execPath}\nconsole.log(require('path').basename(__filename), require('fs').realpathSync(__dirname + '/../..'))`,
};

for (const [language, text] of Object.entries(WHERE)) {
  test(`a hook in ${language} finds the project from its own path, and runs once`, async () => {
    const app = box.newRepo();
    for (const hook of ['pre-commit', 'post-commit']) hookIn(app, hook, text);
    const before = hooksOf(app);
    await box.install(app);
    assert.equal((await box.install(app)).steps[0].changed, false);
    assert.equal((await box.trySh(app, commitFile('a'))).stderr, `pre-commit ${app}\npost-commit ${app}\n`);
    assert.equal(await box.refuses(app), true);
    await box.uninstall(app);
    assert.deepEqual(hooksOf(app), before);
  });
}

test('the check sees what an existing hook stages', async () => {
  const app = box.newRepo();
  hookIn(app, 'pre-commit', '#!/bin/sh\ngit add -A\n');
  await box.install(app);
  box.write(join(app, 'chat'), TRANSCRIPT);
  assert.match((await box.trySh(app, commitFile('a'))).stderr, /chat: a transcript/);
});

test('hooks that are extended or replaced after init go on running', async () => {
  const app = box.newRepo();
  hookIn(app, 'pre-commit', '#!/bin/sh\necho first\n');
  await box.install(app);
  fs.appendFileSync(join(app, '.git/hooks/post-commit'), 'echo appended\n');
  hookIn(app, 'pre-commit', '#!/bin/sh\necho second\n');
  assert.equal((await box.status(app))[0].level, 'problem');
  prepareCheckout(box.root, app);
  assert.equal(await box.refuses(app), true);
  assert.equal((await box.trySh(app, commitFile('a'))).stderr, 'second\nappended\n');
  await box.uninstall(app);
  assert.equal((await box.trySh(app, commitFile('b'))).stderr, 'second\nappended\n');
});

test('a new worktree is registered, a fault does not fail the add, and a branch switch starts no Node', async () => {
  const app = await box.hookedRepo();
  const side = box.worktree(app, join(app, 'trees/side'));
  const { checkouts } = readRegistry(box.root).projects.find(({ path }) => path === app);
  assert.deepEqual(
    checkouts.map(({ path }) => path),
    ['.', 'trees/side'],
  );
  assert.equal(await box.refuses(side), true);
  await box.sh(app, 'git worktree add -q ../crashed', { NODE_OPTIONS: '--require /missing' });
  const starts = box.nodeStarts();
  await box.sh(side, 'git switch -qc other; git switch -q side; git checkout -q -- .', starts.env);
  assert.equal(starts.count(), 0);
  await box.sh(app, 'git worktree add -q ../counted', starts.env);
  assert.equal(starts.count(), 1);
});

test('hooks run in a bare layout, in a submodule and with SHA-256', async () => {
  const source = box.newRepo();
  await box.sh(box.dir, `git clone -q --bare '${source}' bare.git; git init -q --object-format=sha256 long`);
  await box.install(box.path('bare.git'));
  const outer = box.newRepo();
  box.git(outer, 'submodule', 'add', source, 'inner');
  for (const cwd of [join(outer, 'inner'), box.path('long')]) await box.install(cwd);
  for (const cwd of [box.worktree(box.path('bare.git'), 'of-bare'), join(outer, 'inner'), box.path('long')]) {
    const { id, env } = box.session(cwd);
    await box.sh(cwd, commitFile('a'), env);
    await box.sh(cwd, 'git commit -q --amend -m b');
    assert.deepEqual([box.linked(cwd), await box.refuses(cwd)], [[id], true], cwd);
  }
});

test('status mentions missing hooks only where there are sessions, and nothing installs them unasked', async () => {
  const app = box.newRepo();
  assert.deepEqual(await box.status(app), []);
  box.session(app);
  const before = fingerprint(app);
  prepareCheckout(box.root, app);
  assert.deepEqual(fingerprint(app), before);
  const [{ message, next }] = await box.status(app);
  assert.match(message, /has sessions but no git hooks/);
  await box.sh(box.dir, next);
  assert.equal((await box.status(app))[0].level, 'ok');
  fs.rmSync(join(app, '.git/hooks/post-commit'));
  const elsewhere = await box.status(box.dir, true);
  assert.ok(elsewhere.some((finding) => finding.message === `The git hooks would not run in ${app}.`));
});
