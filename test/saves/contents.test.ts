import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { COMMITTED, createProject, filesOf, restoreIn, savesIn, sessionIn, shell } from './support.ts';

test(
  'odd names come back, and no two are mixed up',
  { skip: process.platform === 'darwin' && 'names are UTF-8 there' },
  async (t) => {
    const { box, app, agent, sh, restore } = createProject(t);
    const names = [
      'line\nbreak',
      '-rf',
      'a b "c" *',
      'caf\xe9/\xff',
      'caf\xc3\xa9/\xfe',
      '\xf4\x8f\xbb\xbf',
      '\xff',
      ':(top)x',
    ].map((name) => Buffer.from(`${app}/${name}`, 'latin1'));
    for (const [index, name] of names.entries()) {
      fs.mkdirSync(name.subarray(0, name.lastIndexOf('/')), { recursive: true });
      fs.writeFileSync(name, `file ${index}`);
    }
    await agent.run('git clean -fd');
    assert.equal(sh('git status --short'), '');
    assert.match(await restore(), /^ {2}caf\\xe9\/\\xff$/m);
    for (const [index, name] of names.entries()) assert.equal(fs.readFileSync(name, 'utf8'), `file ${index}`);
    shell(box, app, 'git clean -fdq');
  },
);

test('a repository with no commit yet is saved', async (t) => {
  const box = createSandbox(t);
  const app = box.folder('app');
  shell(
    box,
    app,
    'git init -q; echo one > staged; git add staged; echo two > loose; echo three > meant; git add -N meant',
  );
  const before = filesOf(app);
  await sessionIn(box, app).run('rm staged loose meant');
  await restoreIn(box, app);
  assert.deepEqual(filesOf(app), before);
});

for (const [what, prepare, command] of [
  [
    'a conflict that was half resolved',
    'git switch -qc b; echo b > a.txt; git commit -qam B; git switch -q main; echo m > a.txt; git commit -qam M; git merge -q b; echo resolved >> a.txt',
    'git reset --hard',
  ],
  [
    'an edit that is assumed unchanged',
    'git update-index --assume-unchanged a.txt src/b.txt; echo mine >> a.txt',
    'git show HEAD:a.txt > a.txt',
  ],
  [
    'an edit to a skip-worktree file',
    'git update-index --skip-worktree a.txt; echo mine >> a.txt',
    'rm a.txt',
  ],
  [
    'an edit that a split index assumes unchanged',
    'git update-index --assume-unchanged a.txt; git update-index --split-index; git add src; echo mine >> a.txt',
    'rm a.txt',
  ],
  ['a file that is no longer tracked', 'git rm -q --cached a.txt; echo mine >> a.txt', 'git clean -f'],
  [
    'line ends that git would change',
    String.raw`git config core.autocrlf input; printf 'x\r\ny\n' > a.txt`,
    'git checkout a.txt',
  ],
  [
    'work in a submodule',
    'git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm Lib; echo mine | tee lib/a.txt lib/new',
    'cd lib && git reset --hard && git clean -f',
  ],
  ['a nested repository that is deleted', 'git init -q inner; echo mine > inner/draft', 'git clean -ffd'],
  [
    'work in a repository of SHA-256',
    'rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm A; echo mine >> a.txt',
    'git reset --hard',
  ],
  ['work beside a held index.lock', 'echo mine > draft; touch .git/index.lock', 'rm draft'],
  [
    'a file that is named while git cannot read its index',
    'echo mine > draft; echo damaged > .git/index',
    'rm draft',
  ],
]) {
  test(`${what} comes back`, async (t) => {
    const { app, agent, sh, restore } = createProject(t);
    sh(prepare);
    const before = filesOf(app);
    await agent.run(command);
    assert.notDeepEqual(filesOf(app), before);
    await restore(what.includes('cannot read') ? ['draft'] : []);
    assert.deepEqual(filesOf(app), before);
  });
}

test('saving, listing and restoring change nothing in the repository, and run none of its programs', async (t) => {
  const { box, app, agent, sh, restore, saves } = createProject(t);
  const program = box.write('program', `#!/bin/sh\necho "$0" >> ${box.path('ran')}\ncat\n`, 0o755);
  sh('git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm Lib');
  for (const top of [app, join(app, 'lib')]) {
    shell(
      box,
      top,
      `echo staged > src/b.txt; git add src; echo again > src/b.txt; echo A > a.txt; echo '* filter=a=b diff=d' > .gitattributes`,
    );
    for (const key of ['filter.a=b.clean', 'diff.d.textconv', 'core.fsmonitor', 'gpg.program'])
      box.git(top, 'config', key, program);
    for (const key of ['filter.a=b.required', 'log.showSignature']) box.git(top, 'config', key, 'true');
  }
  for (const hook of ['post-index-change', 'reference-transaction'])
    fs.copyFileSync(program, join(app, '.git/hooks', hook));
  const before = fingerprint(join(app, '.git'));
  assert.equal(await agent.prompt(), undefined);
  sh('rm a.txt lib/a.txt');
  assert.deepEqual((await saves())[0].discarded, ['a.txt', 'lib/a.txt']);
  await restore();
  assert.deepEqual(fingerprint(join(app, '.git')), before);
  assert.ok(!fs.existsSync(box.path('ran')));
  sh('git status || true');
  assert.ok(fs.existsSync(box.path('ran')), 'git itself does run them');
});

test('ignored folders, nested worktrees and pipes stay out', async (t) => {
  const { box, app, agent, sh, saves } = createProject(t);
  box.worktree(app, 'app/tree');
  sh('mkdir data; echo x | tee data/rows tree/draft .env .DS_Store; mkfifo pipe');
  await agent.prompt();
  assert.deepEqual(
    (await saves()).map(({ files }) => files),
    [['.env']],
  );
});

test('a home folder that is a checkout does not save the store into itself', async (t) => {
  const box = createSandbox(t);
  box.repo('home');
  box.write('home/notes.txt', 'notes\n');
  box.write(`${box.config}/projects/a/session.jsonl`, '{}\n');
  box.write(`${box.config}/.credentials.json`, '{}\n');
  await sessionIn(box, box.home).prompt();
  await sessionIn(box, box.home).stop();
  assert.deepEqual(
    (await savesIn(box, box.home)).map(({ files }) => files),
    [['notes.txt']],
  );
});

test('saves.exclude narrows what is saved', async (t) => {
  const { agent, sh, saves } = createProject(t, {
    ...COMMITTED,
    '.rootbound.json': '{"saves":{"exclude":["*.pem","/out/","data"]}}',
  });
  sh('mkdir out src/out data; echo x | tee src/key.pem out/a src/out/a data/a');
  await agent.run('git clean -fdx');
  assert.deepEqual((await saves())[0].files, ['src/out/a']);
});

test('saves.enabled turns saving off', async (t) => {
  const { box, agent, sh, configure } = createProject(t);
  configure({ enabled: false });
  sh('echo mine > draft');
  await agent.prompt();
  await agent.run('rm draft');
  assert.ok(!fs.existsSync(`${box.config}/rootbound/saves/saves.sqlite3`));
});
