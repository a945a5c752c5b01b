import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { commitFile, createGitBox, jsonLines, promptLine, TRANSCRIPT } from '../support/commits.ts';

const box = createGitBox({ after });
const commitAll = (cwd: string) => box.trySh(cwd, 'git add -A; git commit -qm all');
const commandAfter = (heading: RegExp, text: string) => text.split(heading)[1].split('\n')[1];

test('a transcript is refused under any name, and the printed command unstages just it', async () => {
  const app = await box.hookedRepo();
  const names = ['a b.txt', "it's\nhere é", '-rf', '*', 'deep/$(x).png'];
  for (const name of names) box.write(join(app, name), TRANSCRIPT);
  box.write(join(app, 'session.jsonl'), jsonLines({ level: 'info' }));
  const { status, stderr } = await commitAll(app);
  assert.equal(status, 1);
  assert.match(stderr, /5 files should not be committed/);
  assert.match(stderr, /it's\\u000ahere é: a transcript of claude/);
  await box.sh(join(app, 'deep'), commandAfter(/To unstage:/, stderr));
  assert.equal(box.git(app, 'diff', '--cached', '--name-only'), 'session.jsonl');
  await box.sh(app, 'git commit -qm rest');
});

test('a bundle of sessions is refused, and another archive passes', async () => {
  const app = await box.hookedRepo();
  box.session(app);
  await box.ok(['export', 'backup'], { cwd: app });
  await box.sh(app, 'tar czf source.tgz README.md');
  assert.match(
    (await commitAll(app)).stderr,
    /1 file should not be committed:\n {2}backup: a bundle of sessions/,
  );
});

test('what is staged counts, not what is on the disk', async () => {
  const app = await box.hookedRepo();
  const transcript = box.write('transcript', TRANSCRIPT);
  await box.sh(app, `echo {} >a; git add a; cp ${transcript} a; git commit -qm clean`);
  assert.equal((await box.trySh(app, 'git add a; echo {} >a; git commit -qm dirty')).status, 1);
});

test('commit -a and commit PATH are checked by their own index, in a worktree too', async () => {
  const app = await box.hookedRepo({ a: 'a', b: 'b' });
  for (const cwd of [app, box.worktree(app, 'index-side')]) {
    box.write(join(cwd, 'a'), TRANSCRIPT);
    for (const command of ['git commit -qam x', 'git commit -qm x a']) {
      assert.match((await box.trySh(cwd, command)).stderr, /a: a transcript/, command);
    }
    await box.sh(cwd, 'git add a; echo "{ }" >b; git commit -qm other b');
  }
});

test('a first commit is checked, and can be unstaged', async () => {
  const app = box.folder('unborn');
  box.git(app, 'init', '-q');
  await box.install(app);
  box.write('unborn/chat', TRANSCRIPT);
  box.write('unborn/README', 'hello');
  const { status, stderr } = await commitAll(app);
  assert.equal(status, 1);
  await box.sh(app, `${commandAfter(/To unstage:/, stderr)}; git commit -qm first`, box.session(app).env);
  assert.equal(box.git(app, 'ls-tree', '--name-only', 'HEAD'), 'README');
  assert.equal(box.linked(app).length, 1);
});

test('deletions, symlinks, submodules, binaries and quotations pass', async () => {
  const app = await box.hookedRepo({ old: TRANSCRIPT });
  fs.rmSync(join(app, 'old'));
  fs.symlinkSync(JSON.stringify(promptLine('hi')), join(app, 'link'));
  box.repo(join(app, 'nested'));
  box.write(join(app, 'blob'), Buffer.alloc(3e6, 0));
  box.write(join(app, 'format.md'), `# Format\n\n${TRANSCRIPT}`);
  assert.equal((await commitAll(app)).status, 0);
});

test('the shell filter lets every form of a transcript through to the check', async () => {
  const app = await box.hookedRepo();
  const forms = [
    `\uFEFF${TRANSCRIPT}`,
    Buffer.from(`\uFEFF${TRANSCRIPT}`, 'utf16le'),
    ` { "a": 1 }\n${TRANSCRIPT}`,
    TRANSCRIPT.repeat(5000),
    Buffer.from(`\uFEFF\r\n${TRANSCRIPT}`, 'utf16le'),
    // In UTF-16, one byte of this character is a line feed.
    Buffer.from(`\uFEFF${jsonLines({ display: '上', timestamp: 1, project: '/p' })}`, 'utf16le'),
    jsonLines({ display: 'hi', timestamp: 1, project: '/p' }),
    jsonLines({ type: 'session', version: 3, id: 'a', cwd: '/p' }),
    jsonLines({ type: 'session_meta', payload: { id: 'a' } }),
    jsonLines({ session_id: 'a', ts: 1, text: 'hi' }),
  ];
  for (const form of forms) {
    box.write(join(app, 'chat'), form);
    assert.equal((await commitAll(app)).status, 1, String(form).slice(0, 80));
  }
});

test("a person's commit of ordinary JSON Lines starts no Node", async () => {
  const app = await box.hookedRepo();
  box.write(join(app, 'events'), jsonLines({ type: 'click', at: 1 }, { type: 'scroll', at: 2 }));
  const starts = box.nodeStarts();
  await box.sh(app, 'git add --all; git commit -qm events', starts.env);
  assert.equal(starts.count(), 0);
});

/** Puts a script before the real grep, which it can call as "$grep". */
function withGrep(app: string, script: string) {
  const standIn = box.write(`${app}-bin/grep`, `#!/bin/sh\ngrep=$(command -pv grep)\n${script}\n`, 0o755);
  return { PATH: `${dirname(standIn)}:${box.env.PATH}` };
}

test("ordinary source meets only fixed strings, since patterns are slow in Apple's grep", async () => {
  const app = await box.hookedRepo();
  box.write(join(app, 'source.js'), 'const event = { "type": "click", "id": 1 };\n'.repeat(10_000));
  const env = withGrep(app, `case $1 in *F*) exec "$grep" "$@" ;; esac; tee -a "${app}.seen" | "$grep" "$@"`);
  await box.sh(app, 'git add --all; git commit -qm source', env);
  assert.ok(fs.statSync(`${app}.seen`).size < 100);
});

test('a grep that fails leaves the commit to the check', async () => {
  const app = await box.hookedRepo();
  box.write(join(app, 'chat'), TRANSCRIPT);
  for (const options of ['*F*', '*E*']) {
    const env = withGrep(app, `case $1 in ${options}) exit 2 ;; esac; exec "$grep" "$@"`);
    assert.match((await box.trySh(app, 'git add -A; git commit -qm all', env)).stderr, /a transcript/);
  }
});

test('the printed glob allows the file, and only broken settings allow nothing', async () => {
  const app = await box.hookedRepo();
  box.write(join(app, 'test/[a]\n(1).jsonl'), TRANSCRIPT);
  const settings = commandAfter(/add a glob/, (await commitAll(app)).stderr);
  box.write(join(app, '.rootbound.json'), '{ "commits": ');
  assert.match(
    (await commitAll(app)).stderr,
    /warning: .*\.rootbound\.json is not valid JSON[^]*should not be committed/,
  );
  box.write(join(app, '.rootbound.json'), settings);
  assert.equal((await commitAll(app)).status, 0);

  box.write(join(app, '.rootbound.json'), '\uFEFF{ "commits": { "allow": ["fixtures/**", "/data/"] } }\r\n');
  for (const name of ['fixtures/.hidden/a\nb', 'data/x/y', 'fixtures-2/c'])
    box.write(join(app, name), TRANSCRIPT);
  assert.match((await commitAll(app)).stderr, /1 file should not be committed:\n {2}fixtures-2\/c/);
});

test('a merge is not refused for a transcript that the other branch has committed', async () => {
  const app = box.newRepo();
  box.write(join(app, 'old'), TRANSCRIPT);
  await box.sh(
    app,
    `git switch -qc side; git add old; git commit -qm old; git switch -q main; ${commitFile('a')}`,
  );
  await box.install(app);
  await box.sh(app, 'git merge -q --no-commit side');
  assert.equal(await box.refuses(app), true);
  await box.sh(app, 'git commit -qm merged');
});

const registries = {
  'rootbound/registry.json': (transcript) => ({
    version: 1,
    projects: [{ sessions: [{ id: 'a', agent: 'claude', transcript }] }],
  }),
  'registry.json': (session_file) => ({ threads: { a: { session_file }, unsaved: { session_file: null } } }),
};

for (const [name, registry] of Object.entries(registries)) {
  test(`in the registry ${name}, a bare absolute path is refused, an external one warns and a rooted one passes`, async () => {
    const app = await box.hookedRepo();
    const commit = (stored) => {
      box.write(join(app, 'state', name), JSON.stringify(registry(stored), undefined, 2));
      return box.trySh(app, `git add state/${name}; git commit -qm registry`);
    };
    const refused = await commit('/r/sessions/a.jsonl');
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /1 uncarried transcript path, such as \/r\/sessions\/a\.jsonl/);
    const repaired = await box.trySh(app, commandAfter(/To store such paths/, refused.stderr));
    assert.equal(repaired.status, 0, repaired.stderr);
    assert.equal((await box.trySh(app, `git add state/${name}; git commit -qm repaired`)).status, 0);
    const warned = await commit({ path: '/h/b.jsonl' });
    assert.equal(warned.status, 0);
    assert.match(warned.stderr, /warning: External paths[^]*\/h\/b\.jsonl/);
    assert.deepEqual(await commit({ path: 'sessions/a.jsonl' }), {
      status: 0,
      signal: null,
      stdout: '',
      stderr: '',
    });
  });
}

test('a missing launcher, a crash of Node or a damaged registry never stops a commit', async (t) => {
  const own = createGitBox(t);
  const app = await own.hookedRepo();
  const { env } = own.session(app);
  const commit = (name, more = {}) =>
    own.trySh(app, commitFile(name, `'{"${name}":1}'`), { ...env, ...more });
  assert.equal((await commit('a', { NODE_OPTIONS: '--require /missing' })).status, 0);
  own.write(join(own.config, 'rootbound/registry.json'), '{"version":99}');
  const warned = await commit('b');
  assert.equal(warned.status, 0);
  assert.match(warned.stderr, /warning: .*format version 99/);
  assert.equal(own.linked(app).length, 1);
  fs.rmSync(own.config, { recursive: true });
  assert.deepEqual(await commit('c'), { status: 0, signal: null, stdout: '', stderr: '' });
  assert.equal(fs.existsSync(own.config), false);
});
