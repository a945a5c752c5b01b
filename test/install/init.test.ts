import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { hookRecorded, launcher, packageCopy, runInstalledHook, SETTINGS } from './support.ts';

test('a second init changes nothing, from the package or through the link', async (t) => {
  const box = createSandbox(t);
  assert.equal((await box.json(['init'])).changed, true);
  const before = fingerprint(box.home);
  assert.equal((await box.json(['init'])).changed, false);
  const linked = await box.run(box.path('home/.local/bin/rootbound'), ['init', '--json']);
  assert.equal(JSON.parse(linked.stdout).changed, false);
  assert.deepEqual(fingerprint(box.home), before);
  const state = join(box.config, 'rootbound');
  for (const name of ['.', ...fs.readdirSync(state, { recursive: true, encoding: 'utf8' })]) {
    assert.equal(fs.statSync(join(state, name)).mode & 0o077, 0, `${name} is private`);
  }
});

test('inits that race leave one whole install', async (t) => {
  const box = createSandbox(t);
  await Promise.all([1, 2, 3].map(() => box.ok(['init'])));
  assert.equal((await box.json(['init'])).changed, false);
  assert.equal(fs.readdirSync(join(box.config, 'rootbound/runtime')).length, 1);
  await box.ok(['uninstall']);
  assert.equal(fs.existsSync(box.path(SETTINGS)), false);
});

test('settings that cannot take the hooks are named, and nothing is written', async (t) => {
  const box = createSandbox(t);
  for (const [content, cause] of [
    ['{ "model": "opus", }', /is not valid JSON/],
    ['{ "hooks": { "Stop": {} } }', /"hooks.Stop" must be a list/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /is not UTF-8/],
    [`{"x":"${'x'.repeat(2 ** 20)}"}`, /larger than the limit of 1 MiB/],
  ] as const) {
    const file = box.write(SETTINGS, content);
    const before = fingerprint(box.home);
    const { status, stderr } = await box.rootbound(['init']);
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.ok(stderr.includes(file));
    assert.deepEqual(fingerprint(box.home), before);
  }
});

test('a newer version upgrades, and an older one replaces it only when told to', async (t) => {
  const box = createSandbox(t);
  const initWith = (entry, ...flags) => box.run(process.execPath, [entry, 'init', ...flags]);
  const [older, newer] = [packageCopy(box, 'older', '0.9.0'), packageCopy(box, 'newer', '0.10.0')];
  box.write('newer/bin/rootbound', `${box.read(newer)}\nconsole.error('from the newer one');\n`);
  await initWith(older);
  assert.equal((await initWith(newer)).status, 0);
  assert.match((await box.run(launcher(box), ['prune'])).stderr, /from the newer one/);

  const refused = await initWith(older);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /0\.10\.0 is installed .* the older 0\.9\.0/);

  const runtimes = join(box.config, 'rootbound/runtime');
  assert.deepEqual(fs.readdirSync(runtimes).sort(), ['0.10.0-abc', '0.9.0-abc'], 'proxies may still use it');
  for (const name of fs.readdirSync(runtimes)) fs.utimesSync(join(runtimes, name), 0, 0);
  assert.equal(await box.ok(['prune']), 'Dropped 1 old runtime.\n');
  assert.deepEqual(fs.readdirSync(runtimes), ['0.10.0-abc']);

  assert.equal((await initWith(older, '--downgrade')).status, 0);
  assert.equal((await box.run(launcher(box), ['prune'])).stderr, '');
});

test('a name in ~/.local/bin that is taken is left alone', async (t) => {
  const box = createSandbox(t);
  const own = box.write('home/.local/bin/rootbound', 'mine');
  await box.ok(['init']);
  await box.ok(['uninstall']);
  assert.equal(box.read(own), 'mine');
});

test("a root of its own is named in the client's settings, whatever is in its name", async (t) => {
  const box = createSandbox(t);
  const root = box.path(`it's a $(root) "here"`);
  await box.ok(['init', '--root', root]);
  assert.deepEqual(await runInstalledHook(box), { status: 0, signal: null, stdout: '', stderr: '' });
  assert.ok(hookRecorded(root));
  assert.deepEqual(fs.readdirSync(box.config), ['settings.json']);
  assert.equal((await box.json(['init', '--root', root])).changed, false);
  await box.ok(['uninstall', '--root', root]);
  assert.deepEqual(fs.readdirSync(box.config), []);
});

test('a copy of the config folder uses its own launcher, and never writes to its original', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const copy = box.path('copy of it');
  fs.cpSync(box.config, copy, { recursive: true });
  const before = fingerprint(box.home);
  const env = { CLAUDE_CONFIG_DIR: copy };
  await runInstalledHook(box, { env }, join(copy, 'settings.json'));
  assert.ok(hookRecorded(copy));
  await box.ok(['init'], { env });
  await box.ok(['uninstall', '--purge'], { env });
  assert.deepEqual(fs.readdirSync(copy), []);
  assert.deepEqual(fingerprint(box.home), before);
});

test('an install that a newer format describes is refused and untouched', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  box.write('home/.claude/rootbound/install.json', '{"version":2}');
  const before = fingerprint(box.home);
  for (const args of [['init'], ['uninstall', '--purge'], ['prune'], ['status', '--check']]) {
    const { status, stdout, stderr } = await box.rootbound(args);
    assert.equal(status, 1, args[0]);
    assert.match(stdout + stderr, /install\.json\s+has\s+format\s+version\s+2/);
  }
  assert.deepEqual(fingerprint(box.home), before);
});
