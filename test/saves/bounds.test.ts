import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProject } from '../../lib/checkout/project.ts';
import { SAVE_LIMITS } from '../../lib/saves/files.ts';
import { savesFolder } from '../../lib/saves/marks.ts';
import { storeFile, storeSize, withStore } from '../../lib/saves/store.ts';
import { savesUpkeep } from '../../lib/upkeep/saves.ts';
import { killAt } from '../support/kill.ts';
import { countFlushes, countsFlushes } from '../support/mac.ts';
import { eventually, repository, type Sandbox } from '../support/sandbox.ts';
import { createProject, filesOf, savesIn, SESSION, sessionIn } from './support.ts';

const DAY_MS = 86_400_000;

async function statusIn(box: Sandbox, cwd: string) {
  const findings = await savesUpkeep.status({ root: box.root, cwd, project: findProject(cwd), all: false });
  return findings.map(({ message }) => message).join('\n');
}

const age = (box: Sandbox, days: number) =>
  withStore(box.root, (store) =>
    store.run('UPDATE points SET seen = seen - ?1, time = time - ?1', days * DAY_MS),
  );

const removal = (cwd: string, command: string, session_id = SESSION) => ({
  session_id,
  cwd,
  hook_event_name: 'PreToolUse',
  tool_name: 'Bash',
  tool_input: { command },
});

function fill(folder: string, count: number) {
  fs.mkdirSync(folder, { recursive: true });
  for (let index = 0; index < count; index++) fs.writeFileSync(join(folder, String(index)), String(index));
}

test('the store is private, and has each content once', async (t) => {
  const { box, app, agent } = createProject(t);
  const content = randomBytes(500_000);
  const tree = box.worktree(app, 'tree');
  for (const file of ['app/one', 'app/two', 'tree/three']) box.write(file, content);
  await sessionIn(box, tree).stop();
  for (let turn = 0; turn < 5; turn++) {
    await agent.write('counter', String(turn), 'Edit');
    await agent.stop();
  }
  assert.ok(storeSize(box.root) < 600_000, `${storeSize(box.root)} bytes`);
  const modes = [savesFolder(box.root), storeFile(box.root)].map((path) => fs.statSync(path).mode & 0o777);
  assert.deepEqual(modes, [0o700, 0o600]);
});

test('a turn that changes nothing writes nothing', async (t) => {
  const { box, agent, sh } = createProject(t);
  sh('echo mine > draft');
  await agent.prompt();
  const rows = () =>
    withStore(box.root, (store) => [
      store.all('SELECT * FROM points'),
      store.number('SELECT count(*) FROM versions'),
    ]);
  const before = await rows();
  await agent.stop();
  await agent.prompt();
  assert.deepEqual(await rows(), before);
});

test('a save drops what is older than saves.keep, in other projects too', async (t) => {
  const { box, agent, sh, saves } = createProject(t);
  const [other, patient] = [
    box.repo('other'),
    box.repo('patient', { '.rootbound.json': '{"saves":{"keep":"30d"}}' }),
  ];
  for (const top of [other, patient]) {
    box.write(join(top, 'draft'), randomBytes(top === other ? 300_000 : 10));
    await sessionIn(box, top).stop();
  }
  await age(box, 2);
  sh('echo mine > draft');
  await agent.run('rm draft');
  await age(box, 13);
  await agent.prompt();
  const counts = [await saves(), await savesIn(box, other), await savesIn(box, patient)].map(
    ({ length }) => length,
  );
  assert.deepEqual(counts, [1, 0, 1]);
  assert.ok(storeSize(box.root) < 100_000);
});

test('prune drops what is too old, and only counts with --dry-run', async (t) => {
  const { box, agent, sh, saves } = createProject(t);
  sh('echo mine > draft');
  await agent.prompt();
  await age(box, 15);
  for (const dryRun of [true, false]) {
    assert.deepEqual(await savesUpkeep.prune({ root: box.root, dryRun }), [{ what: 'save point', count: 1 }]);
    assert.equal((await saves()).length, dryRun ? 1 : 0);
  }
  await agent.prompt();
  assert.deepEqual((await saves())[0].files, ['draft']);
});

test('past saves.maxSize, the save points that hold discarded work go last', async (t) => {
  const { box, agent, read, restore, configure } = createProject(t);
  configure({ maxSize: '1MB' });
  box.write('app/precious', 'precious\n'.repeat(10_000));
  await agent.run('rm precious');
  for (let turn = 0; turn < 8; turn++) {
    await agent.write('churn', randomBytes(200_000), turn % 2 ? 'Write' : 'Edit');
    await agent.stop();
    assert.ok(storeSize(box.root) <= 1e6, `${storeSize(box.root)} bytes`);
  }
  await restore();
  assert.equal(read('precious'), 'precious\n'.repeat(10_000));
});

test('past saves.maxSize, discarded work outlasts the work that other projects still have', async (t) => {
  const { box, agent, read, restore, configure } = createProject(t);
  configure({ maxSize: '1MB' });
  box.write('app/precious', 'precious\n');
  await agent.run('rm precious');
  for (const name of ['one', 'two', 'three', 'four']) {
    const other = box.repo(name);
    box.write(`${name}/large`, randomBytes(300_000));
    await sessionIn(box, other, name).stop();
  }
  assert.ok(storeSize(box.root) <= 1e6, `${storeSize(box.root)} bytes`);
  await restore();
  assert.equal(read('precious'), 'precious\n');
});

test('a project whose latest save point was pruned is saved whole again', async (t) => {
  const { box, agent, sh, read, restore } = createProject(t);
  sh('echo mine > draft');
  await agent.run('echo old > old; rm old');
  await agent.stop();
  await age(box, 15);
  await sessionIn(box, box.repo('other'), 'other').stop();
  await agent.run('rm draft');
  await restore();
  assert.equal(read('draft'), 'mine\n');
});

test('a file past the limit is named once, and in status for as long as it is there', async (t) => {
  const { box, app, agent, sh, saves } = createProject(t);
  fs.truncateSync(box.write('app/dump.bin', ''), SAVE_LIMITS.file + 1);
  sh('echo mine > draft');
  assert.match(
    await agent.prompt(),
    /Not in the save points of .*app: dump\.bin: it is larger than 50 MiB\./,
  );
  assert.equal(await agent.stop(), undefined);
  assert.deepEqual((await saves())[0].files, ['draft']);
  assert.match(await statusIn(box, app), /^1 save point of this project.*\nNot saved in .*app: dump\.bin/);
  sh('rm dump.bin');
  await agent.stop();
  assert.doesNotMatch(await statusIn(box, app), /dump/);
});

test('an ignored folder is saved up to its limit, and named once past it', async (t) => {
  const { app, agent, saves } = createProject(t);
  fill(join(app, 'data'), SAVE_LIMITS.folder.files);
  fill(join(app, 'node_modules'), SAVE_LIMITS.folder.files + 1);
  assert.match(
    (await agent.run('rm -r data node_modules')).before,
    /app: node_modules\/: .* more than 1000 files/,
  );
  assert.equal((await saves())[0].discarded.length, SAVE_LIMITS.folder.files);
  fill(join(app, 'node_modules'), SAVE_LIMITS.folder.files + 1);
  assert.equal((await agent.run('rm -r node_modules')).before, undefined);
});

test('among too many files, those in danger and those near the top are saved', async (t) => {
  const { app, agent, sh, saves } = createProject(t);
  fill(join(app, 'lib/vendor'), SAVE_LIMITS.point.files);
  sh('mkdir -p z/z/z; echo mine | tee z/z/z/deep notes.txt');
  assert.match(
    (await agent.run('rm z/z/z/deep')).before,
    /2 files, such as lib\/vendor\/\d+: a save point holds at most 10000 files/,
  );
  const { files } = (await saves()).at(-1);
  assert.ok(files.includes('z/z/z/deep') && files.includes('notes.txt'));
});

test('a crowd of untracked files does not push out an ignored one, or one that lies deep', async (t) => {
  const { app, agent, sh, read, restore } = createProject(t);
  fill(join(app, 'cache'), 41_000);
  sh('mkdir -p z/z/z; echo mine | tee z/z/z/deep .env');
  assert.match((await agent.run('git clean -fdxq')).before, /: 31002 files, such as cache\//);
  await restore(['.env', 'z']);
  assert.deepEqual(['.env', 'z/z/z/deep'].map(read), ['mine\n', 'mine\n']);
});

for (const slow of ['config', 'status']) {
  test(`a prompt does not wait for a slow git ${slow}, and its save is finished in the background`, async (t) => {
    const { box, app, sh, saves } = createProject(t);
    const [git, gate] = [sh('command -v git').trim(), box.path('gate')];
    box.write(
      'bin/git',
      `#!/bin/sh\n[ "$1" != ${slow} ] || until [ -e ${gate} ]; do sleep 0.1 >/dev/null 2>&1; done\nexec ${git} "$@"\n`,
      0o755,
    );
    sh('echo mine > draft');
    const env = { PATH: `${box.path('bin')}:${box.env.PATH}` };
    assert.deepEqual(
      (await box.hook('user-prompt-submit', { session_id: SESSION, cwd: app }, { env })).reply,
      {},
    );
    assert.deepEqual(await saves(), []);
    box.write(gate, '');
    await eventually(async () => (await saves())[0]?.files.includes('draft'), 'the save point');
  });
}

test('sessions save at once', async (t) => {
  const { box, app, saves } = createProject(t);
  const names = ['one', 'two', 'three', 'four'];
  await Promise.all(
    names.map(async (name) => {
      const file = box.write(`app/${name}`, name);
      assert.deepEqual((await box.hook('pre-shell', removal(app, `rm ${name}`, name))).reply, {});
      fs.rmSync(file);
    }),
  );
  assert.deepEqual(new Set((await saves()).flatMap(({ discarded }) => discarded)), new Set(names));
});

test('a kill or a full disk in the middle of a save leaves earlier save points whole', async (t) => {
  const { box, app, agent, sh, restore, saves } = createProject(t);
  sh('echo mine > draft');
  const wanted = filesOf(app);
  await agent.run('rm draft');
  const before = await saves();
  // It is more than SQLite's cache, so pages have reached the file before the commit.
  box.write('app/large', randomBytes(6e6));
  const payload = removal(app, 'rm large');
  for (const step of ['after 1 INTO contents', 'after 1 INTO points', 'before 1 COMMIT']) {
    assert.equal((await box.hook('pre-shell', payload, { env: killAt(step) })).signal, 'SIGKILL');
    assert.deepEqual(await saves(), before);
  }
  const hook = `trap '' XFSZ; ulimit -f 1000; exec "$0" ${join(repository, 'dist/hooks/pre-shell.cjs')}`;
  const onFullDisk = async () =>
    (await box.run('bash', ['-c', hook, process.execPath], { input: JSON.stringify(payload) })).stdout;
  assert.match(
    await onFullDisk(),
    /^\{"systemMessage":"rootbound: No save point could be made of .*app: [^"]*"\}$/m,
  );
  assert.equal(await onFullDisk(), '');
  assert.match(await statusIn(box, app), /No save point could be made/);
  sh('rm large');
  await restore();
  assert.deepEqual(filesOf(app), wanted);
});

const mounts = { skip: process.env.TEST_ISOLATED !== 'with-mounts' && 'needs a mount namespace' };

test('on a disk that is really full', mounts, async (t) => {
  const { box, app, agent, sh, read, restore } = createProject(t);
  sh(`mkdir -p ${box.config}; mount -t tmpfs -o size=1m tmpfs ${box.config}; echo mine >> a.txt`);
  try {
    await agent.run('git reset --hard');
    sh(`cat /dev/zero > ${box.config}/filler; echo new > draft`);
    await t.test('the user is told once', async () => {
      assert.match(await agent.prompt(), /No save point could be made of .*app: .*disk is full/);
      assert.deepEqual(
        [await agent.stop(), (await agent.run('echo more > other')).before],
        [undefined, undefined],
      );
    });
    await t.test('status says so', async () =>
      assert.match(await statusIn(box, app), /the disk of .* was full/),
    );
    await t.test('earlier work comes back', async () => {
      await restore();
      assert.equal(read('a.txt'), 'a\nmine\n');
    });
  } finally {
    sh(`umount -l ${box.config}`);
  }
});

test('after a save that was killed, the next script is saved for again', async (t) => {
  const { box, app, agent, read, restore } = createProject(t);
  await agent.prompt();
  await agent.write('draft', 'draft\n');
  await box.hook('pre-shell', removal(app, 'make'), { env: killAt('after 1 INTO contents') });
  await agent.run(`node -e "fs.rmSync('dr' + 'aft')"`);
  await restore();
  assert.equal(read('draft'), 'draft\n');
});

test('a damaged store is set aside, and saving goes on', async (t) => {
  const { box, agent, sh, saves } = createProject(t);
  box.write(storeFile(box.root), 'not a database, but long enough to be taken for one'.repeat(9));
  sh('echo mine > draft');
  assert.match(await agent.prompt(), /was damaged.*kept as .*saves\.sqlite3\.damaged-/);
  assert.deepEqual((await saves())[0].files, ['draft']);
});

test('a store of a newer version is left alone', async (t) => {
  const { box, agent, sh, saves } = createProject(t);
  await agent.prompt();
  await withStore(box.root, (store) => store.run('PRAGMA user_version = 2'));
  sh('echo mine > draft');
  assert.match(await agent.stop(), /No save point could be made.*version/);
  await assert.rejects(saves(), /version/);
});

test('a save point of 300 files takes a handful of flushes', countsFlushes, async (t) => {
  const { box, app, agent, saves } = createProject(t);
  await agent.prompt();
  fill(join(app, 'many'), 300);
  const flushes = countFlushes(box);
  await box.hook('pre-shell', removal(app, 'rm -r many'));
  const count = flushes();
  assert.ok(count >= 1 && count <= 5, `${count} flushes`);
  assert.equal((await saves())[0].files.length, 300);
});

test('a snapshot has neither the save points nor the credentials', async (t) => {
  const { box, agent, sh } = createProject(t);
  sh('echo KEY=1 > .env');
  await agent.prompt();
  for (const name of ['.credentials.json', '.credentials.json.bak', 'settings.json'])
    box.write(join(box.config, name), '{}');
  await box.ok(['snapshot', 'copy']);
  assert.deepEqual(Object.keys(filesOf(box.path('copy'))), ['rootbound/published.json', 'settings.json']);
});
