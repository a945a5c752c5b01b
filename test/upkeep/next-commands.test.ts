// Each problem of the install, the servers and the slots, with the command that `status` offers for it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { findProject } from '../../lib/checkout/project.ts';
import { ledgerFile } from '../../lib/ledger/table.ts';
import { sqliteBinary } from '../../lib/system/sqlite.ts';
import { gatherStatus } from '../../lib/upkeep/status.ts';
import { SETTINGS } from '../install/support.ts';
import { createSandbox } from '../support/sandbox.ts';

const STATE = 'home/.claude/rootbound';

test('every problem has a command that mends it, or shows what there is to decide', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  box.worktree(cwd, 'tree');
  const shared = (entry) => box.write('app/.mcp.json', JSON.stringify({ mcpServers: { files: entry } }));
  shared({ command: 'a' });
  await box.ok(['init'], { cwd });
  await box.ok(['wrap', 'files'], { cwd });

  const problems = async () =>
    (await gatherStatus({ root: box.root, cwd, project: findProject(cwd), all: false })).filter(
      ({ level }) => level === 'problem',
    );
  const edit = (file, change) => box.write(file, change(box.read(file)));
  const remove = (path) => fs.rmSync(box.path(path), { recursive: true });
  const runtime = `${STATE}/runtime/${JSON.parse(box.read(`${STATE}/install.json`)).runtime}`;
  const transcript = (name, version, timestamp) =>
    box.write(
      `home/.claude/projects/-x/${name}.jsonl`,
      `${JSON.stringify({ type: 'user', cwd: '/x', version, timestamp })}\n`,
    );
  const path = `${box.path('stubs')}:${box.env.PATH}`;
  box.write('stubs/claude', '#!/bin/sh\necho "claude was asked to $*"\n', 0o755);

  /** `shows` is what the command prints, and `user` the step that only the user may take. */
  const check = (name, cause, message, shows?, user?) =>
    t.test(name, async () => {
      await cause();
      const found = await problems();
      assert.deepEqual(
        found.filter(({ next }) => !next),
        [],
      );
      const problem = found.find((finding) => message.test(finding.message));
      assert.ok(problem, JSON.stringify(found));
      const { status, stdout, stderr } = await box.run('sh', ['-c', problem.next], { env: { PATH: path } });
      assert.equal(status, 0, stderr);
      if (shows) assert.match(stdout, shows);
      await user?.();
      assert.deepEqual(await problems(), []);
    });
  const badFile = (file, text, message, shows) => {
    const before = fs.existsSync(box.path(file)) && box.read(file);
    const restore = () => (before === false ? remove(file) : box.write(file, before));
    return check(
      `${file} holds ${JSON.stringify(text)}`,
      () => box.write(file, text),
      message,
      shows,
      restore,
    );
  };

  await check('no runtime', () => remove(`${runtime}/dist/build.json`), /is incomplete/);
  await check('no SQLite for this machine', () => remove(`${runtime}/${sqliteBinary()}`), /another platform/);
  await check('no launcher', () => remove(`${STATE}/bin`), /launcher that is not there/);
  await check('no hooks', () => box.write(SETTINGS, '{}'), /Not installed/);
  await check('edited hooks', () => edit(SETTINGS, (text) => text.replace('^(Write|', '^(')), /out of date/);

  const off = '{ "env": { "KEY": "secret" }, "disableAllHooks": true }';
  for (const file of [
    SETTINGS,
    'app/.claude/settings.json',
    'app/.claude/settings.local.json',
    'tree/.claude/settings.json',
  ]) {
    await badFile(file, off, /"disableAllHooks" in/, /^[^{]*"disableAllHooks": true $/m);
  }
  await check(
    'an old client',
    () => transcript('old', '2.1.99', '2026-04-01T00:00:00Z'),
    /Claude Code 2\.1\.99, and the hooks need 2\.1\.214/,
    /asked to update/,
    () => {
      transcript('new', '2.1.214', '2026-05-01T00:00:00Z');
      // As a carry would.
      edit('home/.claude/projects/-x/old.jsonl', (text) => `${text}{"type":"relocated"}\n`);
    },
  );

  await badFile('app/.rootbound.json', '{"editguard": {}}', /not a known key/, /1\t\{"editguard"/);
  await badFile(`${STATE}/config.json`, '{', /not valid JSON/, /1\t\{/);
  await badFile(`${STATE}/install.json`, '{"version": 2}', /format version 2/, /install\.json/);
  await badFile(SETTINGS, '{\n"key": "secret",\n"a": 1 2}', /on line 3/, /^"a": 1 2\}$/);
  await badFile('home/.claude.json', '[]', /does not hold a JSON object/, /\.claude\.json/);
  await badFile('app/.mcp.json', '{,}', /\.mcp\.json is not valid/, /^\{,\}$/);

  const moved = (text) => text.replace(box.config, '/elsewhere');
  await check("another root's launcher", () => edit('home/.claude.json', moved), /not this root's/);
  await check('a changed shared server', () => shared({ command: 'b' }), /has changed in/);
  await check(
    'one that became remote',
    () => shared({ type: 'http', url: 'http://127.0.0.1/' }),
    /has changed in/,
  );

  await check(
    'an UNKNOWN call',
    () => box.rootbound(['once', 'k', '--', 'sh', '-c', 'kill -9 $$'], { cwd }),
    /1 call is UNKNOWN/,
    /once:k[^]*slots settle/,
    () => box.ok(['slots', 'settle', 'k']),
  );
});

const DAMAGES = {
  'is all zeros': (bytes: Buffer) => bytes.fill(0),
  'has one bad page': (bytes: Buffer) => bytes.fill(0xff, 4096, 8192),
};

for (const [what, damage] of Object.entries(DAMAGES)) {
  test(`a ledger that ${what} is set aside whole, and does not stop a purge`, async (t) => {
    const box = createSandbox(t);
    const file = ledgerFile(box.root);
    await box.ok(['once', 'k', '--', 'true']);
    assert.match((await box.rootbound(['slots', 'set-aside'])).stderr, /no damaged ledger/);
    const damaged = damage(fs.readFileSync(file));
    fs.writeFileSync(file, damaged);
    const slots = async () => (await box.json(['status'])).findings.find(({ topic }) => topic === 'slots');

    const { message, next } = await slots();
    assert.match(message, /is damaged.*UNKNOWN one is no longer held/);
    const { stdout } = await box.run('sh', ['-c', next]);
    assert.deepEqual(fs.readFileSync(/is now (.*)/.exec(stdout)[1]), damaged);
    await box.ok(['once', 'k', '--', 'true']);
    assert.equal((await slots()).level, 'ok');

    fs.writeFileSync(file, damaged);
    assert.match(await box.ok(['uninstall', '--purge']), /Dropped a damaged ledger/);
    assert.ok(!fs.existsSync(box.path(STATE)));
  });
}
