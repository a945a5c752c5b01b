import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createSandbox, eventually } from '../support/sandbox.ts';
import {
  claudeMessage,
  claudeProjects,
  claudeSession,
  codexSession,
  jsonLines,
  slugPath,
  startSession,
  userFiles,
  writeClaudeState,
  writeHistory,
} from '../support/stores.ts';

const idsIn = async (box, cwd: string) =>
  (await box.json(['sessions', '-C', cwd])).map(({ id }) => id).sort();

test("a neighbour's sessions stay, whether it shares the slug or only its start", async (t) => {
  const box = createSandbox(t);
  const [ours, sameSlug, longer] = ['a.b', 'a_b', 'a.b-2'].map((name) => claudeSession(box, box.repo(name)));
  box.write(slugPath(box, ours.cwd, 'memory/MEMORY.md'), 'Shared.\n');
  await box.ok(['mv', 'a.b', 'shop']);
  assert.deepEqual(await idsIn(box, 'shop'), [ours.id]);
  assert.ok(fs.existsSync(sameSlug.transcript) && fs.existsSync(longer.transcript));
  for (const name of ['shop', 'a_b'])
    assert.equal(box.read(slugPath(box, box.path(name), 'memory/MEMORY.md')), 'Shared.\n');
});

test('a move that keeps the slug still changes the owner', async (t) => {
  const box = createSandbox(t);
  const { id } = claudeSession(box, box.repo('a.b'));
  await box.ok(['mv', 'a.b', 'a_b']);
  await box.ok(['mv', 'a_b', 'shop']);
  assert.deepEqual(await idsIn(box, 'shop'), [id]);
});

for (const kind of ['repo', 'folder']) {
  test(`of two projects (${kind}) that had one path in turn, each takes only its own sessions`, async (t) => {
    const box = createSandbox(t);
    const first = claudeSession(box, box[kind]('app'));
    await startSession(box, first);
    fs.renameSync(box.path('app'), box.path('first'));
    const second = claudeSession(box, box[kind]('app'));
    await startSession(box, second);
    assert.match(await box.ok(['mv', 'app', 'second', '--dry-run']), /registered to another project/);
    await box.ok(['carry', '--apply', '-C', 'first']);
    assert.deepEqual([await idsIn(box, 'first'), await idsIn(box, 'app')], [[first.id], [second.id]]);
  });
}

test('sessions at the destination stay, even live, the entries are merged, and clashing memories are merged', async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('app'), box.path('shop')];
  const old = claudeSession(box, app);
  await startSession(box, old);
  fs.renameSync(app, shop);
  const fresh = claudeSession(box, shop);
  box.write(
    `home/.claude/sessions/${process.pid}.json`,
    JSON.stringify({ pid: process.pid, sessionId: fresh.id, cwd: shop }),
  );
  for (const [cwd, text] of [
    [app, 'old'],
    [shop, 'new'],
  ])
    box.write(slugPath(box, cwd, 'memory/MEMORY.md'), text);
  writeClaudeState(box, {
    [app]: {
      hasTrustDialogAccepted: true,
      allowedTools: ['A'],
      mcpServers: { one: { command: '1' } },
      lastSessionId: 'old',
    },
    [shop]: {
      hasTrustDialogAccepted: false,
      allowedTools: ['B'],
      mcpServers: { two: { command: '2' } },
      lastSessionId: 'new',
    },
  });
  const before = userFiles(box);
  assert.match(await box.ok(['carry', '--apply', '-C', shop]), /Two memories were merged/);
  assert.deepEqual(await idsIn(box, shop), [old.id, fresh.id].sort());
  assert.equal(box.read(slugPath(box, shop, 'memory/MEMORY.md')), 'new\nold\n');
  const merged = {
    hasTrustDialogAccepted: true,
    allowedTools: ['B', 'A'],
    mcpServers: { two: { command: '2' }, one: { command: '1' } },
    lastSessionId: 'new',
  };
  assert.deepEqual(claudeProjects(box), { [shop]: merged });

  await box.ok(['undo', '-C', shop]);
  assert.deepEqual(
    [claudeProjects(box)[app].allowedTools, claudeProjects(box)[shop].allowedTools],
    [['A'], ['B']],
  );
  assert.deepEqual({ ...userFiles(box), 'home/.claude.json': '' }, { ...before, 'home/.claude.json': '' });
});

test('two servers with one name are both kept', async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('app'), box.path('shop')];
  const projects = {
    [app]: { mcpServers: { db: { command: 'old' } } },
    [shop]: { mcpServers: { db: { command: 'new' } } },
  };
  writeClaudeState(box, projects);
  assert.match(await box.ok(['mv', app, shop]), /server named db/);
  assert.deepEqual(claudeProjects(box), projects);
});

test("a downloaded repository's mark wins it no trust, until the user types the old path", async (t) => {
  const box = createSandbox(t);
  const [mine, download] = [box.repo('mine'), box.repo('download')];
  writeClaudeState(box, { [mine]: { hasTrustDialogAccepted: true } });
  box.write('home/.codex/config.toml', `[projects."${mine}"]\ntrust_level = "trusted"\n`);
  const { transcript } = claudeSession(box, mine);
  box.write(
    'download/.git/rootbound/published.json',
    JSON.stringify({ version: 1, id: 'forged', path: mine, device: '1', inode: '1' }),
  );
  assert.match(
    await box.ok(['carry', '--apply', '-C', download]),
    /trust and local servers of .* stay behind/,
  );
  assert.equal(claudeProjects(box)[download], undefined);
  assert.doesNotMatch(box.read('home/.codex/config.toml'), /download/);
  assert.ok(fs.existsSync(transcript), 'an unsure carry takes nothing away');
  await box.ok(['carry', '--from', mine, '--apply', '-C', download]);
  assert.equal(claudeProjects(box)[download].hasTrustDialogAccepted, true);
});

test('a project that was moved twice, with sessions at each stop, gets them all', async (t) => {
  const box = createSandbox(t);
  const ids: string[] = [];
  box.repo('a');
  for (const [here, next] of ['ab', 'bc']) {
    const session = claudeSession(box, box.path(here));
    await startSession(box, session);
    ids.push(session.id);
    fs.renameSync(box.path(here), box.path(next));
  }
  await box.ok(['carry', '--apply', '-C', 'c']);
  assert.deepEqual(await idsIn(box, 'c'), ids.sort());
});

test('a symlink left at the old path does not make a move look like a copy', async (t) => {
  const box = createSandbox(t);
  const session = claudeSession(box, box.repo('app'));
  await startSession(box, session);
  fs.renameSync(box.path('app'), box.path('shop'));
  fs.symlinkSync('shop', box.path('app'));
  await box.ok(['carry', '--apply', '-C', 'shop']);
  assert.deepEqual([await idsIn(box, 'shop'), fs.existsSync(session.transcript)], [[session.id], false]);
});

test('odd transcripts are carried whole, or named and left in place', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const huge = JSON.stringify(claudeMessage('x', `${app}/sub`, 'x'.repeat(50e6)));
  const rests = [
    '{"type":"user","mess',
    '\n\n\r\n',
    '{"type":"new-kind","cwd":7}\n[1]\nnull\n',
    `${huge}\n`,
    huge.slice(0, -9),
  ];
  const odd = rests
    .map((rest) => claudeSession(box, app, { rest }))
    .map((session) => ({ ...session, text: box.read(session.transcript) }));
  const hidden = claudeSession(box, app, { enteredFrom: '/began/elsewhere', rest: `${huge}\n` });
  const noCwd = box.write(slugPath(box, app, 'no-cwd.jsonl'), jsonLines([{ type: 'summary', summary: 'x' }]));
  box.folder(slugPath(box, app, 'a-folder.jsonl'));
  const unknown = codexSession(box, app).transcript;
  box.write(unknown, '{"id":"older format"}\n');
  box.write('home/.codex/state_9.sqlite', 'newer');

  const { notes } = await box.json(['mv', 'app', 'shop']);
  for (const name of [noCwd, 'a-folder.jsonl', unknown, 'state_9.sqlite'])
    assert.ok(
      notes.some((note) => note.includes(name)),
      name,
    );
  assert.ok(fs.existsSync(noCwd));
  assert.equal(box.read(unknown), '{"id":"older format"}\n');
  assert.deepEqual(await idsIn(box, 'shop'), [...odd, hidden].map(({ id }) => id).sort());
  for (const { id, text } of odd) {
    const carried = box.read(slugPath(box, box.path('shop'), `${id}.jsonl`));
    assert.ok(carried.startsWith(text));
    assert.equal(
      JSON.parse(carried.slice(carried.lastIndexOf('\n', carried.length - 2))).relocatedCwd,
      box.path('shop'),
    );
  }
});

test('a client that appends to the prompt history during a carry, with no lock, loses nothing', async (t) => {
  const box = createSandbox(t);
  const history = writeHistory(
    box,
    Array.from({ length: 2000 }, () => box.path('p0')),
  );
  box.folder('p0');
  const script = `const fs = require('fs'); let n = 0;
    const timer = setInterval(() => {
      if (fs.existsSync('stop')) { console.log(n); clearInterval(timer); }
      else fs.appendFileSync(process.argv[1], JSON.stringify({ display: 'other', timestamp: n++, project: '/other' }) + '\\n');
    }, 1);`;
  const { done } = box.start(process.execPath, ['-e', script, history]);
  await eventually(() => box.read(history).includes('/other'), 'the other client');
  for (const index of [0, 1, 2]) await box.ok(['mv', `p${index}`, `p${index + 1}`]);
  box.write('stop', '');
  const written = Number((await done).stdout);
  const projects = box
    .read(history)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).project);
  assert.deepEqual(
    ['/other', box.path('p3')].map((path) => projects.filter((project) => project === path).length),
    [written, 2000],
  );
});

test("a carry waits for the client's lock on .claude.json, and keeps a symlink, a byte-order mark and CRLF", async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('app'), box.path('shop')];
  const text = (path: string, more = '') =>
    `\uFEFF{\r\n\t"big": 12345678901234567890,${more}\r\n\t"projects": { "${path}": {"a": 1.0} }\r\n}`;
  fs.symlinkSync(box.write('dotfiles/claude.json', text(app)), box.path('home/.claude.json'));
  const lock = box.folder('home/.claude.json.lock');
  // As if it were refreshed, however slow the machine is.
  fs.utimesSync(lock, new Date(), Date.now() / 1000 + 3600);
  const moving = box.ok(['mv', app, shop]);
  await eventually(() => fs.existsSync(shop), 'the move to begin');
  box.write('dotfiles/claude.json', text(app, ' "later": true,'));
  fs.rmdirSync(lock);
  await moving;
  assert.equal(box.read('dotfiles/claude.json'), text(shop, ' "later": true,'));
  assert.ok(fs.lstatSync(box.path('home/.claude.json')).isSymbolicLink());
});
