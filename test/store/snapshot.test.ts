import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { recopyGuardedRegistry } from '../../lib/agents/agent-comms/guard.ts';
import { refuseExternalWrites } from '../../lib/store/root-mark.ts';
import { openRoot } from '../../lib/store/root.ts';
import { connect } from '../../lib/system/sqlite.ts';
import { filesOf } from '../saves/support.ts';
import { killAt } from '../support/kill.ts';
import { agentCommsRoot } from '../support/ledger.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

test('a database that is being written is copied as one moment, without what is uncommitted', async (t) => {
  const box = createSandbox(t);
  const database = connect(`${box.config}/any.name`);
  database.exec('PRAGMA journal_mode = WAL; CREATE TABLE t (n, pad); BEGIN');
  const pair =
    'INSERT INTO t VALUES (-1, zeroblob(9000)); COMMIT; BEGIN; INSERT INTO t VALUES (1, zeroblob(9000))';
  database.exec(`INSERT INTO t VALUES (1, ''); ${pair}`);
  const writer = setInterval(() => database.exec(pair), 1);
  const { databases } = await box.json(['snapshot', 'copy']).finally(() => clearInterval(writer));
  database.exec('ROLLBACK');
  database.close();
  assert.equal(databases, 1);
  assert.deepEqual(fs.readdirSync(box.path('copy')), ['any.name', 'rootbound']);
  const copy = connect(box.path('copy/any.name'));
  assert.equal(copy.prepare('SELECT sum(n) AS sum FROM t').get().sum, 0);
  assert.equal(copy.prepare('PRAGMA integrity_check').get().integrity_check, 'ok');
  copy.close();
});

test('a snapshot keeps modes, times and links, and refuses external writes until it is published', async (t) => {
  const box = createSandbox(t);
  await box.ok(['once', 'k', '--', 'true']);
  fs.utimesSync(box.write(`${box.config}/projects/a.jsonl`, 'a', 0o640), 1000, 1000);
  fs.symlinkSync(`${box.config}/projects`, `${box.config}/inside`);
  fs.symlinkSync('../.gitconfig', `${box.config}/outside`);
  const before = fingerprint(box.config);
  const killed = await box.rootbound(['snapshot', 'copy'], { env: killAt('before 1 /copy$') });
  assert.ok(killed.signal && !fs.existsSync(box.path('copy')));
  await box.ok(['snapshot', 'copy/']);
  assert.deepEqual(fs.readdirSync(box.dir).sort(), ['copy', 'home', 'tmp']);
  assert.deepEqual(fingerprint(box.config), before);
  const { mode, mtimeMs } = fs.statSync(box.path('copy/projects/a.jsonl'));
  assert.deepEqual([mode & 0o777, mtimeMs], [0o640, 1_000_000]);
  assert.equal(fs.realpathSync(box.path('copy/inside')), box.path('copy/projects'));
  assert.equal(fs.realpathSync(box.path('copy/outside')), box.path('home/.gitconfig'));
  await box.ok(['slots', 'verify', 'k', '--root', 'copy']);

  const writeOutside = () =>
    refuseExternalWrites(openRoot({ env: box.env, path: box.path('copy') }), [box.home]);
  assert.throws(writeOutside, /is a copy of/);
  await box.ok(['publish', '--root', 'copy']);
  writeOutside();
  assert.match((await box.rootbound(['snapshot', 'copy'])).stderr, /never overwrites/);
  assert.match((await box.rootbound(['snapshot', `${box.config}/sub`])).stderr, /lies in the root/);
});

test('a registry that was copied on the other side of an update than its guard is copied again', (t) => {
  const box = createSandbox(t);
  const root = agentCommsRoot(box);
  fs.cpSync(root, box.path('copy'), { recursive: true });
  box.write('copy/registry.json', '{"threads": {}}');
  recopyGuardedRegistry(root, box.path('copy'));
  assert.deepEqual(fingerprint(box.path('copy')), fingerprint(root));
});

test('a name that is not UTF-8 is named', { skip: process.platform !== 'linux' }, async (t) => {
  const box = createSandbox(t);
  const odd = Buffer.from(`${box.config}/caf\xe9`, 'latin1');
  box.write(`${box.config}/caf\uFFFD`, 'a valid name');
  fs.writeFileSync(odd, '');
  fs.symlinkSync(odd, `${box.config}/link`);
  const { stdout, stderr } = await box.rootbound(['snapshot', 'copy', '--json']);
  assert.deepEqual(JSON.parse(stdout).skipped, [`${box.config}/caf\\xe9`, `${box.config}/link`]);
  assert.match(stderr, /caf\\xe9 has a name that is not UTF-8[^]*link leads to a name that is not UTF-8/);
  assert.equal(box.read('copy/caf\uFFFD'), 'a valid name');
});

test("no client's login gets into a snapshot, wherever in the root it lies", async (t) => {
  const box = createSandbox(t);
  const root = box.config;
  const env = {
    CLAUDE_CONFIG_DIR: root,
    CODEX_HOME: `${root}/codex`,
    PI_CODING_AGENT_DIR: `${root}/pi`,
    GEMINI_CLI_HOME: root,
    XDG_DATA_HOME: root,
  };
  const logins = `.credentials.json .credentials.json.bak codex/auth.json codex/.credentials.json pi/auth.json
    pi/mcp-auth.json .gemini/oauth_creds.json .gemini/mcp-oauth-tokens.json opencode/auth.json opencode/mcp-auth.json`;
  for (const name of logins.split(/\s+/)) box.write(`${root}/${name}`, '{"key":"SECRET"}');
  const states = ['.claude.json', '.claude.json.backup', 'backups/.claude.json.backup.1'];
  for (const name of states) box.write(`${root}/${name}`, '{"primaryApiKey":"SECRET","projects":{}}');
  const { stderr } = await box.rootbound(['snapshot', 'copy'], { env });
  const copied = Object.keys(filesOf(box.path('copy'))).filter((name) => !name.startsWith('rootbound/'));
  assert.deepEqual(
    copied.sort().map((name) => [name, box.read(`copy/${name}`)]),
    states.map((name) => [name, '{"projects":{}}']),
  );
  assert.match(stderr, /The API key in \S+\/\.claude\.json was left out/);
});

test('a snapshot takes no key out of a file that it only links to', async (t) => {
  const box = createSandbox(t);
  const state = box.write('elsewhere/.claude.json.backup.1', '{"primaryApiKey":"SECRET"}');
  fs.symlinkSync(state, `${box.folder(box.config)}/.claude.json`);
  fs.symlinkSync(box.path('elsewhere'), `${box.config}/backups`);
  await box.ok(['snapshot', 'copy']);
  assert.match(box.read(state), /SECRET/);
});
