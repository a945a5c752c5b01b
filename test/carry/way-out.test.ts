// No carry reports what it has not done, and none leaves the user stuck.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { meanwhile, otherDisk, twoDisks } from '../support/disks.ts';
import { killedAt } from '../support/kill.ts';
import { asRoot, otherUser } from '../support/other-user.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession, userFiles, writeClaudeState } from '../support/stores.ts';

function prepare(t) {
  const box = createSandbox(t);
  const app = box.repo('app');
  claudeSession(box, app);
  return { box, app };
}

const killedBefore = (rename: string) => meanwhile([rename, 'kill -9 $ROOTBOUND_PID']);

const STOPS = {
  'stopped before its copy took its name': ['cp', killedBefore('partial -> .*/exp$')],
  'stopped after its copy took its name': ['cp', killedAt(2, 'progress')],
  finished: ['cp', {}],
  'stopped after its move': ['mv', killedAt(1, 'progress')],
} as const;

for (const [when, [verb, stop]] of Object.entries(STOPS)) {
  test(`${verb}, ${when}, does not take another folder of that name for its own`, async (t) => {
    const { box } = prepare(t);
    await box.rootbound([verb, 'app', 'exp'], stop);
    if (fs.existsSync(box.path('exp'))) fs.renameSync(box.path('exp'), box.path('elsewhere'));
    box.folder('exp');
    const { status, stderr } = await box.rootbound([verb, 'app', 'exp']);
    assert.deepEqual([status, fs.readdirSync(box.path('exp'))], [1, []]);
    assert.match(stderr, /exp (exists already|is not the folder that rootbound put there)/);
  });
}

test("the undo of a stopped cp leaves the user's folder of that name", async (t) => {
  const { box } = prepare(t);
  await box.rootbound(['cp', 'app', 'exp'], killedBefore('partial -> .*/exp$'));
  box.write('exp/mine.txt', 'mine');
  await box.ok(['undo', '-C', 'app']);
  assert.deepEqual(
    [fs.readdirSync(box.dir).sort(), box.read('exp/mine.txt')],
    [['app', 'exp', 'home', 'tmp'], 'mine'],
  );
});

test(
  'carry --abandon deletes nothing, says what lies where, and lets the next carry go ahead',
  twoDisks,
  async (t) => {
    const { box, app } = prepare(t);
    const other = otherDisk(t);
    const to = join(other, 'app');
    await box.rootbound(['mv', app, to], killedBefore('partial -> .*/app$'));
    const before = [userFiles(box), fingerprint(other)];
    const output = await box.ok(['carry', '--abandon']);
    assert.deepEqual([userFiles(box), fingerprint(other)], before);
    assert.match(output, /\.app\.rootbound-partial is the whole of what was to become/);
    assert.match(output, /These are not made:\n {2}move \S+\.jsonl/);
    assert.doesNotMatch(await box.ok(['status']), /unfinished/);
    assert.match((await box.rootbound(['carry', '--abandon'])).stderr, /No carry is unfinished/);

    box.repo('app', { 'other.txt': 'another project' });
    await box.ok(['mv', app, to]);
    assert.equal(box.read(join(other, 'app.left-by-rootbound/README.md')), 'main\n');
  },
);

test("one project's unfinished undo stops nothing in another, and status offers what finishes it", async (t) => {
  const { box } = prepare(t);
  claudeSession(box, box.repo('b'));
  await box.ok(['mv', 'app', 'shop']);
  await box.ok(['mv', 'b', 'b2']);
  await box.rootbound(['undo', '-C', 'shop'], killedAt(2, 'progress'));
  await box.ok(['undo', '-C', 'b2']);
  assert.deepEqual(
    ['b', 'shop'].map((name) => fs.existsSync(box.path(name))),
    [true, true],
  );
  const carries = async () =>
    (await box.json(['status', '-C', 'b'])).findings.filter(({ topic }) => topic === 'carries');
  const [{ level, next }] = await carries();
  assert.equal(level, 'note');
  assert.equal((await box.run('sh', ['-c', next], { cwd: box.path('b') })).status, 0);
  assert.deepEqual([fs.existsSync(box.path('app')), await carries()], [true, []]);
});

test(
  'a folder that root owns is named and left behind, and an unreadable file is refused at once',
  { skip: asRoot.skip || twoDisks.skip },
  (t) => {
    const { box, app } = prepare(t);
    const other = otherDisk(t);
    const run = otherUser(box, other);
    const cached = box.write('app/__pycache__/a.pyc', 'cache', 0o600);
    const to = join(other, 'app');
    assert.match(
      run('mv', app, to).stderr,
      /Cannot read \S+a\.pyc: permission is denied\. Nothing was changed/,
    );
    assert.deepEqual(fs.readdirSync(other), []);
    fs.chmodSync(cached, 0o644);
    const { counts, notes } = JSON.parse(run('mv', app, to, '--json').stdout);
    assert.deepEqual([counts.sessions, box.read(join(to, '__pycache__/a.pyc'))], [1, 'cache']);
    assert.match(notes.join(), /Left in \S+app\.left-by-rootbound/);
    assert.deepEqual(Object.keys(fingerprint(box.path('app.left-by-rootbound'))), ['__pycache__/a.pyc']);
    assert.equal(run('undo', '-C', to).status, 0);
    assert.equal(box.read('app/README.md'), 'main\n');
  },
);

test(
  'a .claude.json that is mounted by itself is refused before the first write',
  { skip: asRoot.skip || process.env.TEST_ISOLATED !== 'with-mounts' },
  async (t) => {
    const { box, app } = prepare(t);
    const file = writeClaudeState(box, { [app]: {} });
    execFileSync('mount', ['--bind', file, file]);
    const before = fingerprint(box.dir);
    const { stderr } = await box.rootbound(['mv', 'app', 'shop']);
    execFileSync('umount', [file]);
    assert.match(stderr, /\.claude\.json: it is mounted by itself/);
    assert.deepEqual(fingerprint(box.dir), before);
  },
);

test('a barrier full of zeros is healed', async (t) => {
  const { box } = prepare(t);
  box.write(join(box.config, 'rootbound/barrier.sqlite3'), Buffer.alloc(8192));
  assert.equal((await box.json(['mv', 'app', 'shop'])).counts.sessions, 1);
});

test('native Windows is refused before anything is written', async (t) => {
  const { box } = prepare(t);
  const preload = box.write('windows.cjs', "Object.defineProperty(process, 'platform', { value: 'win32' });");
  const before = fingerprint(box.dir);
  for (const words of [['init'], ['mv', 'app', 'shop']]) {
    const { status, stderr } = await box.rootbound(words, { env: { NODE_OPTIONS: `--require ${preload}` } });
    assert.deepEqual([status, /native Windows.*WSL/.test(stderr)], [1, true]);
  }
  assert.deepEqual(fingerprint(box.dir), before);
});
