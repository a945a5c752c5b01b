import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { cleanup } from '../../lib/agents/gemini/sessions/cleanup.ts';
import { isGemini } from '../../lib/agents/gemini/sessions/live.ts';
import { geminiSessions } from '../../lib/agents/gemini/sessions/scan.ts';
import { readJournals } from '../../lib/carry/journal.ts';
import { registerCheckout } from '../../lib/sessions/register.ts';
import { createGitBox } from '../support/commits.ts';
import { geminiPath, geminiPrompt, geminiSession } from '../support/gemini-store.ts';
import { killedAfter } from '../support/kill.ts';
import { twoMachines } from '../support/machines.ts';
import { createSandbox, eventually, fingerprint } from '../support/sandbox.ts';
import { jsonLines } from '../support/stores.ts';

const DAY_MS = 86_400_000;
const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS);
const store = (box) => fingerprint(geminiPath(box));
const sessionsIn = (box, cwd: string) =>
  geminiSessions(box.root, [cwd]).filter(({ auxiliary }) => !auxiliary);
const readJson = (box, name: string) => JSON.parse(box.read(geminiPath(box, name)));
const lastLine = (box, file: string) => JSON.parse(box.read(file).trim().split('\n').at(-1));

const edit = (filePath: string) => ({
  id: 'edit',
  type: 'gemini',
  content: '',
  toolCalls: [{ name: 'write_file', status: 'success', resultDisplay: { filePath } }],
});

function busyStore(box) {
  const app = box.repo('app');
  const lines = [
    geminiPrompt(`see ${app}/a`),
    edit(`${app}/ä`),
    { $set: { directories: [app, '/opt/other'] } },
  ];
  const session = geminiSession(box, app, { lines });
  geminiSession(box, app, { lines: lines.slice(0, 2), asOneObject: true });
  geminiSession(box, box.folder('app/src'));
  for (const name of [`chats/${session.id}/sub.jsonl`, `${session.id}/plans/a.md`, 'memory/MEMORY.md'])
    box.write(geminiPath(box, 'tmp/app', name), name);
  box.write(geminiPath(box, 'trustedFolders.json'), `{\r\n\t"${app}": "TRUST_FOLDER"\r\n}`);
  return { app, session };
}

for (const verb of ['mv', 'cp']) {
  test(`${verb}, killed after each of its own writes, is finished by a rerun and undone to the byte`, async (t) => {
    const box = createSandbox(t);
    const { app } = busyStore(box);
    const [command, undo, before] = [[verb, app, 'shop'], ['undo', '-C', 'shop'], store(box)];
    assert.equal((await box.json(command)).counts.gemini, 3);
    const after = store(box);
    const [journal] = readJournals(box.root, assert.fail);
    const kinds = journal.writes.map(({ kind }) => kind);
    for (const kind of new Set(kinds.filter((name) => name.startsWith('gemini')))) {
      await box.ok(undo);
      assert.deepEqual(store(box), before);
      assert.equal((await box.rootbound(command, killedAfter(kind, journal))).signal, 'SIGKILL');
      await box.ok(command);
      assert.deepEqual(store(box), after);
    }
    assert.equal(sessionsIn(box, box.path('shop')).length, 3);
    assert.equal(readJson(box, 'trustedFolders.json')[box.path('shop')], 'TRUST_FOLDER');
    const moved = sessionsIn(box, box.path('shop')).find(({ transcript }) =>
      box.read(transcript).includes('directories'),
    );
    assert.deepEqual(lastLine(box, moved.transcript).$set.directories, [box.path('shop'), '/opt/other']);
  });
}

test("a copy has the session's other files and the memory, and neither a rewind nor its workspace leads to the original", async (t) => {
  const box = createSandbox(t);
  const { app, session } = busyStore(box);
  const before = fingerprint(geminiPath(box, 'tmp/app'));
  await box.ok(['cp', app, 'other/app']);
  assert.deepEqual(fingerprint(geminiPath(box, 'tmp/app')), before);
  assert.deepEqual(Object.keys(fingerprint(geminiPath(box, 'tmp/app-1'))), Object.keys(before));
  const copies = sessionsIn(box, box.path('other/app')).filter(({ cwd }) => !cwd.endsWith('src'));
  assert.equal(copies.length, 2);
  for (const { transcript } of copies) {
    assert.ok(box.read(transcript).includes(`"${box.path('other/app/ä')}"`));
    assert.deepEqual(box.read(transcript).match(new RegExp(`.{4}${app}`, 'g')), [`see ${app}`]);
  }

  fs.appendFileSync(session.transcript, jsonLines([geminiPrompt('the original goes on')]));
  await box.ok(['undo', '-C', 'other/app']);
  assert.ok(!fs.existsSync(geminiPath(box, 'tmp/app-1')));
});

test('a move repeats only the messages that still stand, as they stand', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const edited = (id: string) => ({ ...edit(`${app}/${id}`), id });
  const lines = [
    geminiPrompt('go'),
    ...['kept', 'removed', 'rewound'].map(edited),
    { $rewindTo: 'rewound' },
    { $patch: { updates: [{ id: 'kept', content: 'patched' }], removeIds: ['removed'] } },
  ];
  const { transcript } = geminiSession(box, app, { lines });
  const before = box.read(transcript);
  await box.ok(['mv', app, 'shop']);
  const repeated = { ...edit(box.path('shop/kept')), id: 'kept', content: 'patched' };
  assert.equal(box.read(transcript), before + jsonLines([repeated]));
});

test("a removed worktree's session finds its saved outputs, and cannot rewind the main checkout", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const feature = box.worktree(app, 'feature');
  const { id, transcript } = geminiSession(box, feature, {
    lines: [geminiPrompt('go'), edit(`${feature}/a`)],
  });
  const output = (slug: string) => geminiPath(box, 'tmp', slug, `tool-outputs/session-${id}/a.txt`);
  const result = (slug: string) => ({ id: 'long', type: 'gemini', content: `At /x: see: ${output(slug)}\n` });
  box.write(output('feature'), 'long');
  fs.appendFileSync(transcript, jsonLines([result('feature')]));
  const before = box.read(transcript);
  registerCheckout(box.root, feature);
  box.git(app, 'worktree', 'remove', feature);
  await box.ok(['carry', '--apply', '-C', app]);
  assert.equal(box.read(sessionsIn(box, app)[0].transcript), before + jsonLines([result('app')]));
  assert.equal(box.read(output('app')), 'long');
});

test('sessions join the slug that a start in the new folder has made, and the memories are merged', async (t) => {
  const box = createSandbox(t);
  const { app, session } = busyStore(box);
  fs.renameSync(app, box.path('shop'));
  geminiSession(box, box.path('shop'));
  box.write(geminiPath(box, 'tmp/shop/memory/MEMORY.md'), 'newer');
  const older = box.read(geminiPath(box, 'tmp/app/memory/MEMORY.md'));
  const before = store(box);
  const printed = await box.ok(['carry', '--from', app, '--apply', '-C', 'shop']);
  assert.match(printed, /Two memories were merged, and .*tmp\/shop\/memory\/MEMORY.md/);
  assert.equal(box.read(geminiPath(box, 'tmp/shop/memory/MEMORY.md')), `newer\n${older.trim()}\n`);
  assert.equal(sessionsIn(box, box.path('shop')).length, 4);
  assert.ok(fs.existsSync(geminiPath(box, 'tmp/shop/chats', session.id, 'sub.jsonl')));
  await box.ok(['undo', '-C', 'shop']);
  assert.deepEqual(store(box), before);
});

test('an undo does not hand a session of the new folder to the old path', async (t) => {
  const box = createSandbox(t);
  const { app } = busyStore(box);
  fs.renameSync(app, box.path('shop'));
  await box.ok(['carry', '--from', app, '--apply', '-C', 'shop']);
  const later = geminiSession(box, box.path('shop'), { slug: 'app' });
  assert.ok(
    (await box.rootbound(['undo', '-C', 'shop'])).stderr.includes(`later work in ${later.transcript}`),
  );
});

test('a folder that an older version named by its hash is carried', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const { transcript } = geminiSession(box, app, {
    slug: createHash('sha256').update(app).digest('hex'),
    asOneObject: true,
  });
  for (const path of [
    join(dirname(transcript), '../.project_root'),
    geminiPath(box, 'history'),
    geminiPath(box, 'projects.json'),
  ])
    fs.rmSync(path, { recursive: true });
  await box.ok(['mv', app, 'shop']);
  assert.match(sessionsIn(box, box.path('shop'))[0].transcript, /tmp\/shop\/chats/);
});

test('trust never grows in a carry, and distrust always follows', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('work/app');
  const rules = { [app]: 'TRUST_PARENT', [`${app}/vendor`]: 'DO_NOT_TRUST' };
  geminiSession(box, app);
  box.write(geminiPath(box, 'trustedFolders.json'), JSON.stringify(rules));
  const shop = box.path('downloads/shop');
  await box.ok(['mv', app, shop]);
  const moved = { [app]: 'TRUST_PARENT', [shop]: 'TRUST_FOLDER', [`${shop}/vendor`]: 'DO_NOT_TRUST' };
  assert.deepEqual(readJson(box, 'trustedFolders.json'), moved);

  // A mark that the registry does not know could have come with a download.
  await box.run('cp', ['-a', shop, 'found']);
  fs.rmSync(join(box.config, 'rootbound'), { recursive: true });
  assert.match(
    await box.ok(['carry', '--apply', '-C', 'found']),
    /Gemini CLI's trust in .*shop stays behind/,
  );
  assert.deepEqual(readJson(box, 'trustedFolders.json'), {
    ...moved,
    [box.path('found/vendor')]: 'DO_NOT_TRUST',
  });
});

test('an empty chat is not listed, a damaged one is named, and of two files with one id the newer counts', (t) => {
  const box = createSandbox(t);
  const { transcript, cwd } = geminiSession(box, box.folder('app'), { asOneObject: true });
  const { messages, ...header } = JSON.parse(box.read(transcript));
  fs.utimesSync(transcript, 1, 1);
  box.write(`${transcript}l`, `\uFEFF${jsonLines([header, ...messages]).replaceAll('\n', '\r\n')}`);
  geminiSession(box, cwd, { lines: [geminiPrompt('<session_context>\nadded\n</session_context>')] });
  const damaged = box.write(join(dirname(transcript), 'session-x.jsonl'), 'torn');
  const listed = sessionsIn(box, cwd).map((session) => [
    session.transcript,
    session.title ?? session.unreadable,
  ]);
  assert.deepEqual(Object.fromEntries(listed), {
    [`${transcript}l`]: 'hello',
    [damaged]: 'it has no header with a sessionId',
  });
});

test('a client is told by its program, and one whose folder was moved under it holds up the carry', async (t) => {
  const commands = [
    '/usr/bin/node --max-old-space-size=9 /bin/gemini -p x',
    'gemini',
    'node rootbound --agent gemini',
    'vim gemini',
  ];
  assert.deepEqual(
    commands.map((command) => isGemini(command.split(' '))),
    [true, true, false, false],
  );
  const box = createSandbox(t);
  const app = box.repo('app');
  const script = box.write('gemini.js', 'console.log("up"); process.stdin.resume()');
  const { output } = box.start(process.execPath, [script], { cwd: app });
  await eventually(() => output.stdout, 'it to start');
  geminiSession(box, app);
  fs.renameSync(app, box.path('shop'));
  assert.match(
    (await box.rootbound(['carry', '--from', app, '--apply', '-C', 'shop'])).stderr,
    /gemini session is live/,
  );
});

test('status goes by the date in a chat, and says that commits are not checked', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const status = async () => (await box.rootbound(['status', '-C', app])).stdout;
  assert.doesNotMatch(await status(), /Gemini/);
  geminiSession(box, app, { lastUpdated: daysAgo(25).toISOString() });
  const printed = (await status()).replace(/\s+/g, ' ');
  assert.match(
    printed,
    /1 session will be deleted within a week: Gemini CLI deletes a session after 30 days/,
  );
  assert.match(printed, /Gemini CLI turns git hooks off .* neither checked nor linked/);

  box.write('app/src/.gemini/settings.json', '{"general":{"sessionRetention":{"maxAge":"2w"}}}');
  for (const cwd of [app, box.path('app/src')])
    geminiSession(box, cwd, { lastUpdated: daysAgo(10).toISOString() });
  const overridden = (await status()).replace(/\s+/g, ' ');
  for (const days of [14, 30])
    assert.match(overridden, new RegExp(`1 session will be [^.]* after ${days} days`));
  assert.match(overridden, /maxAge to 2w,/);
});

test('keeping sessions keeps the comments of the settings, and never shortens their life', (t) => {
  const box = createSandbox(t);
  const file = geminiPath(box, 'settings.json');
  const kept = (text: string) => [cleanup.keep(box.root, (box.write(file, text), 3650)), box.read(file)];
  const retention = (inner: string) =>
    `\uFEFF{ // mine\n  "general": { "sessionRetention": { ${inner} } }\n}`;
  assert.deepEqual(kept(retention('"maxAge": "2w", "maxCount": 5')), [
    true,
    retention('"maxAge": "3650d", "maxCount": 5'),
  ]);
  for (const inner of ['"enabled": false', '"maxAge": "200m"'])
    assert.deepEqual(kept(retention(inner)), [false, retention(inner)]);
  kept('');
  assert.equal(cleanup.userPeriod(box.root).days, 3650);
  assert.throws(() => kept('{\n"a": }'), /settings.json is not valid JSON: .* on line 2/);
});

test('an import keeps an old chat from the next clean-up, and brings no skill and no outside workspace', async (t) => {
  const { desktop, laptop, send, list } = twoMachines(t);
  const lines = [geminiPrompt('old'), { $set: { directories: [desktop.project, '/etc'] } }];
  const { transcript, id } = geminiSession(desktop, desktop.project, {
    slug: 'app',
    lines,
    lastUpdated: daysAgo(90).toISOString(),
  });
  fs.utimesSync(transcript, daysAgo(90), daysAgo(90));
  for (const name of ['memory/MEMORY.md', 'memory/skills/a/SKILL.md', `chats/${id}/sub.jsonl`])
    desktop.write(geminiPath(desktop, 'tmp/app', name), '{}\n');
  const prompts = [{ sessionId: id, messageId: 0, type: 'user', message: 'old' }];
  desktop.write(geminiPath(desktop, 'tmp/app/logs.json'), JSON.stringify(prompts));
  await send(desktop, laptop);
  assert.deepEqual(readJson(laptop, 'tmp/clone/logs.json'), prompts);
  desktop.write(geminiPath(desktop, 'tmp/app/logs.json'), '[{"message":"new"}]');
  assert.match((await send(desktop, laptop)).notes.join(), /prompt history .*logs.json, which lacks/);
  const [session] = await list(laptop);
  assert.ok(cleanup.lastUsedMs(session) > daysAgo(16).getTime());
  assert.deepEqual(lastLine(laptop, session.transcript).$set.directories, [laptop.project]);
  assert.deepEqual(
    Object.keys(store(laptop)).filter((name) => !name.includes('session-')),
    [
      'tmp/clone/.project_root',
      `tmp/clone/chats/${id}/sub.jsonl`,
      'tmp/clone/logs.json',
      'tmp/clone/memory/MEMORY.md',
    ],
  );
  await laptop.ok(['undo', '-C', laptop.project]);
  assert.ok(!fs.existsSync(geminiPath(laptop)));
});

test('the git hook refuses a chat in either form, and passes a file that only has its keys', async (t) => {
  const box = createGitBox(t);
  const app = await box.hookedRepo();
  for (const asOneObject of [false, true]) {
    fs.copyFileSync(geminiSession(box, app, { asOneObject }).transcript, join(app, 'chat'));
    assert.match(
      (await box.trySh(app, 'git add chat; git commit -m x')).stderr,
      /chat: a transcript of gemini/,
    );
  }
  box.write(
    join(app, 'chat'),
    JSON.stringify({ properties: { sessionId: {}, projectHash: {} } }, undefined, 2),
  );
  await box.sh(app, 'git add chat; git commit -m x');
});
