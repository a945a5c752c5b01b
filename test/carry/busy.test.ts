// A user who goes on working while a project crosses file systems.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { meanwhile, otherDisk, twoDisks } from '../support/disks.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';

const SET_ASIDE = '/app -> .*leaving$';
const PUT_IN_PLACE = 'partial -> .*/app$';

function prepare(t) {
  const box = createSandbox(t);
  const app = box.repo('app', { 'a.txt': 'one\n', 'b.txt': 'two\n', 'src/c.txt': 'three\n' });
  const wt = box.worktree(app, 'wt');
  claudeSession(box, app);
  return { box, app, wt, to: join(otherDisk(t), 'x/app') };
}

const hidden = (box) => fs.readdirSync(box.dir).filter((name) => name.includes('rootbound'));

test('what is saved, renamed and committed during the copy arrives', twoDisks, async (t) => {
  const { box, app, wt, to } = prepare(t);
  const work = `cp -p app/a.txt time && echo ONE > app/a.txt && touch -r time app/a.txt && mv app/b.txt app/src/new.txt &&
    git -C wt commit --quiet --allow-empty --message Meanwhile && touch app/.git/index.lock`;
  await box.ok(['mv', app, to], meanwhile([SET_ASIDE, work]));
  assert.equal(box.read(join(to, 'a.txt')), 'ONE\n', 'of the same size and time');
  assert.equal(box.git(wt, 'log', '-1', '--format=%s'), 'Meanwhile');
  box.git(to, 'add', '--all');
  assert.equal(box.git(to, 'status', '--short'), 'M  a.txt\nR  b.txt -> src/new.txt');
  assert.deepEqual([fs.existsSync(app), hidden(box)], [false, []]);
});

test(
  'a shell whose cwd is in the source saves after it was set aside, and that arrives too',
  twoDisks,
  async (t) => {
    const { box, app, to } = prepare(t);
    await box.ok(
      ['mv', app, to],
      meanwhile(['leaving/.git/HEAD -> ', 'echo late > .app.rootbound-leaving/src/c.txt']),
    );
    assert.deepEqual([box.read(join(to, 'src/c.txt')), hidden(box)], ['late\n', []]);
  },
);

test('a file that a program holds open is kept, and named until it is deleted', twoDisks, async (t) => {
  const { box, app, to } = prepare(t);
  const log = fs.openSync(join(app, 'server.log'), 'a');
  const { notes } = await box.json(['mv', app, to]);
  fs.writeSync(log, 'later\n');
  fs.closeSync(log);
  const kept = box.path('app.left-by-rootbound');
  assert.deepEqual([fs.readdirSync(kept), box.read(join(kept, 'server.log'))], [['server.log'], 'later\n']);
  assert.match(notes.join(), /Left in \S+app\.left-by-rootbound/);
  await box.ok(['prune', '--older-than', '1ms']);
  assert.match(await box.ok(['status', '-C', to]), /Next: ls -lAR \S+app\.left-by-rootbound/);
});

test('if the destination is taken meanwhile, the source has its name back', twoDisks, async (t) => {
  const { box, app, to } = prepare(t);
  const { status, stderr } = await box.rootbound(['mv', app, to], meanwhile([SET_ASIDE, `mkdir ${to}`]));
  assert.deepEqual([status, box.git(app, 'status', '--short'), hidden(box)], [1, '', []]);
  assert.match(stderr, /app is whole, and has its name back/);
  fs.rmdirSync(to);
  assert.equal((await box.json(['mv', app, to])).counts.sessions, 1);
});

test('Ctrl-C never leaves the project under a hidden name', twoDisks, async (t) => {
  const { box, app, to } = prepare(t);
  await box.ok(['mv', app, to], meanwhile([PUT_IN_PLACE, 'kill -INT $ROOTBOUND_PID']));
  assert.deepEqual([box.read(join(to, 'a.txt')), hidden(box)], ['one\n', []]);
});

for (const [moment, pattern] of Object.entries({
  'its source is set aside': 'leaving/.git/HEAD -> ',
  'its files are half taken out': 'leaving/b.txt -> ',
  'its copy is about to take its name': PUT_IN_PLACE,
})) {
  test(`a move that is killed when ${moment} is finished, or taken back`, twoDisks, async (t) => {
    const { box, app, wt, to } = prepare(t);
    const killed = async () => {
      const { signal } = await box.rootbound(['mv', app, to], meanwhile([pattern, 'kill -9 $ROOTBOUND_PID']));
      assert.equal(signal, 'SIGKILL');
    };
    await killed();
    await box.ok(['undo']);
    assert.deepEqual([box.git(app, 'status', '--short'), hidden(box), fs.existsSync(to)], ['', [], false]);
    await killed();
    // An editor that makes the folder of the file that it saves.
    box.write('app/draft.txt', 'draft\n');
    await box.ok(['mv', app, to]);
    assert.deepEqual(
      [box.git(to, 'status', '--short'), box.git(wt, 'status', '--short'), hidden(box)],
      ['', '', []],
    );
    assert.equal(box.read('app/draft.txt'), 'draft\n');
  });
}

test(
  'a live session in a worktree outside is refused, but only if the repository crosses',
  twoDisks,
  async (t) => {
    const { box, app, wt, to } = prepare(t);
    const { id } = claudeSession(box, wt);
    box.write(join(box.config, `sessions/${process.pid}.json`), JSON.stringify({ sessionId: id, cwd: wt }));
    assert.match((await box.rootbound(['mv', app, to])).stderr, /is live in \S+\/wt, as pid/);
    await box.ok(['mv', app, 'shop']);
  },
);

test('names that are not UTF-8 are copied and moved as bytes', twoDisks, async (t) => {
  const { box, app, to } = prepare(t);
  const odd = (top: string, name = '/caf\xe9/caf\xe9.txt') => Buffer.from(top + name, 'latin1');
  fs.mkdirSync(odd(app, '/caf\xe9'));
  fs.writeFileSync(odd(app), 'bytes');
  fs.symlinkSync(odd('.'), join(app, 'link'));
  await box.ok(['cp', app, 'exp']);
  assert.equal(box.read('exp/link'), 'bytes');
  await box.ok(['undo', '-C', 'exp']);
  await box.ok(['mv', app, to]);
  assert.deepEqual(
    [fs.readFileSync(odd(to), 'utf8'), fs.existsSync(box.path('exp')), hidden(box)],
    ['bytes', false, []],
  );
});
