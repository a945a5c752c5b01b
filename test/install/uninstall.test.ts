import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readJournals, recordProgress } from '../../lib/carry/journal.ts';
import { openLedger } from '../../lib/ledger/ledger.ts';
import { sessionIn } from '../saves/support.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { launcher, SETTINGS } from './support.ts';

test('init, wrap and uninstall --purge leave the home and every repository as they were', async (t) => {
  const box = createSandbox(t);
  const server = { command: 'server', args: ['.'] };
  const app = box.repo('app', { '.mcp.json': JSON.stringify({ mcpServers: { shared: server } }) });
  const other = box.repo('other');
  const state = { mcpServers: { mine: server }, projects: { [other]: { mcpServers: { local: server } } } };
  box.write('home/.claude.json', JSON.stringify(state, undefined, 2));
  const dotfile = box.write('dotfiles/claude.json', '\uFEFF{\r\n\t"hooks": { "Stop": [] }\r\n}', 0o640);
  fs.symlinkSync(dotfile, box.path(SETTINGS));
  box.write('home/.claude/projects/-app/1.jsonl', '{"type":"user"}\n');
  const before = fingerprint(box.dir);

  for (const cwd of [app, other]) await box.ok(['init'], { cwd });
  assert.match(box.read(dotfile), /rootbound\/bin\/hook/);
  for (const [name, cwd] of [
    ['shared', app],
    ['mine', app],
    ['local', other],
  ])
    await box.ok(['wrap', name], { cwd });

  const removed = await box.run(launcher(box), ['uninstall', '--purge']);
  assert.equal(removed.status, 0, removed.stderr);
  assert.deepEqual(fingerprint(box.dir), before);
  assert.equal(await box.ok(['uninstall', '--purge']), 'There was nothing to remove.\n');
  assert.equal(fs.existsSync(join(box.config, 'rootbound')), false);
});

test('an empty settings file comes back empty, and the state stays without --purge', async (t) => {
  const box = createSandbox(t);
  box.write(SETTINGS, '');
  const config = box.write('home/.claude/rootbound/config.json', '{}');
  await box.ok(['init']);
  await box.ok(['uninstall']);
  assert.deepEqual([box.read(SETTINGS), box.read(config)], ['', '{}']);
  assert.equal(fs.existsSync(launcher(box)), false);
});

test('what the user added after init stays', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const settings = JSON.parse(box.read(SETTINGS));
  const mine = { hooks: [{ type: 'command', command: 'say done' }] };
  settings.hooks.Stop.push(mine);
  box.write(SETTINGS, JSON.stringify({ ...settings, model: 'opus' }));
  await box.ok(['uninstall']);
  assert.deepEqual(JSON.parse(box.read(SETTINGS)), { hooks: { Stop: [mine] }, model: 'opus' });
});

test('with settings that do not parse, the rest goes and the launcher that they call stays', async (t) => {
  const box = createSandbox(t);
  const state = box.write('home/.claude.json', '{"mcpServers":{"mine":{"command":"server","args":[]}}}');
  await box.ok(['init']);
  await box.ok(['wrap', 'mine']);
  const broken = `${box.read(SETTINGS)},`;
  box.write(SETTINGS, broken);
  const { status, stderr } = await box.rootbound(['uninstall', '--purge']);
  assert.equal(status, 1);
  assert.match(stderr, /settings\.json is not valid JSON/);
  assert.equal(box.read(SETTINGS), broken);
  assert.equal(JSON.parse(box.read(state)).mcpServers.mine.command, 'server');
  assert.ok(fs.existsSync(launcher(box)));
});

test('--purge waits for an unfinished carry, and then says what it drops', async (t) => {
  const box = createSandbox(t);
  box.repo('app');
  await box.ok(['init']);
  await box.ok(['mv', 'app', 'moved']);
  const ledger = openLedger(box.root);
  ledger.consume('deploy', 'call');
  ledger.close();
  const [journal] = readJournals(box.root, assert.fail);
  recordProgress(journal, { state: 'applying', done: journal.done });

  const before = fingerprint(box.home);
  const { status, stderr } = await box.rootbound(['uninstall', '--purge']);
  assert.equal(status, 1);
  assert.deepEqual(fingerprint(box.home), before);
  assert.equal((await box.run('sh', ['-c', /^Next: (.*)/m.exec(stderr)[1]])).status, 0);

  const { notes } = await box.json(['uninstall', '--purge']);
  assert.match(notes.join('\n'), /1 carry journal.*\n.*1 UNKNOWN slot/);
  assert.equal(fs.existsSync(box.path('moved/.git/rootbound')), false);
});

test("--purge leaves the state of a repository that has another root's git hooks", async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  await box.ok(['init'], { cwd });
  const before = fingerprint(cwd);
  await box.ok(['uninstall', '--purge'], { cwd, env: { CLAUDE_CONFIG_DIR: box.folder('other-config') } });
  assert.deepEqual(fingerprint(cwd), before);
});

async function withDiscarded(t, name: string, content: string) {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  await box.ok(['init'], { cwd });
  box.write(`app/${name}`, content);
  await sessionIn(box, cwd).run('git clean -fd');
  return { box, cwd };
}

test('--purge keeps the save points, from which discarded work can still be restored', async (t) => {
  const { box, cwd } = await withDiscarded(t, 'draft.txt', 'the only copy');
  const { notes } = await box.json(['uninstall', '--purge'], { cwd });
  assert.deepEqual(fs.readdirSync(join(box.config, 'rootbound')), ['saves']);
  await box.ok(['restore', 'draft.txt'], { cwd });
  assert.equal(box.read('app/draft.txt'), 'the only copy');
  await box.run('sh', ['-c', /Kept the save points.*\n(.*)/.exec(notes.join('\n'))[1]]);
  assert.deepEqual(fs.readdirSync(box.config), []);
});

test('uninstall says that save points stay, and how to delete them without rootbound', async (t) => {
  const { box, cwd } = await withDiscarded(t, '.env', 'a secret');
  const { notes } = await box.json(['uninstall'], { cwd });
  await box.run('sh', ['-c', /Kept the save points.*\n(.*)/.exec(notes.join('\n'))[1]]);
  assert.equal(fs.existsSync(join(box.config, 'rootbound/saves')), false);
  assert.ok(fs.existsSync(join(box.config, 'rootbound/registry.json')));
});
