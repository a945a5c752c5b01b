// Each project has its own memory, and only its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { listFolder } from '../../lib/agents/shared/transcripts/session-files.ts';
import { mergeTexts } from '../../lib/carry/memory/merge.ts';
import { registerSession } from '../../lib/sessions/register.ts';
import { repair, sendOver, sessionsOf, transfer, undo } from '../support/carries.ts';
import { geminiPath, geminiSession } from '../support/gemini-store.ts';
import { twoMachines } from '../support/machines.ts';
import { seeded } from '../support/property.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';
import { claudeSession, jsonLines, piSession, slugPath, userFiles, writeHistory } from '../support/stores.ts';

const filesIn = (box, folder: string) =>
  Object.fromEntries(listFolder(folder, '').map(({ name, path }) => [name.slice(1), box.read(path)]));

const memoryOf = (box, project: string) => filesIn(box, slugPath(box, project, 'memory'));

const remember = (box, project: string, name: string, text: string) =>
  box.write(slugPath(box, project, 'memory', name), text);

/** A registered session that is shown the index as it is, and then writes these memories. */
function work(box, cwd: string, written: Record<string, string>) {
  const path = (name: string) => slugPath(box, cwd, 'memory', name);
  const files = [{ path: path('MEMORY.md'), content: memoryOf(box, cwd)['MEMORY.md'] }];
  const rest = jsonLines([
    { type: 'attachment', attachment: { type: 'instructions', files } },
    ...Object.entries(written).map(([name, content]) => ({
      type: 'assistant',
      message: { content: [{ type: 'tool_use', input: { file_path: path(name), content } }] },
    })),
  ]);
  const session = claudeSession(box, cwd, { rest });
  for (const [name, text] of Object.entries(written)) remember(box, cwd, name, text);
  fs.utimesSync(session.transcript, new Date(), new Date());
  registerSession(box.root, { agent: 'claude', ...session });
  return session;
}

/** The file system's clock moves in ticks, and lags behind the system's. */
function nextTick(box) {
  const then = Date.now() + 1;
  return eventually(() => fs.statSync(box.write('tmp/clock', 'x')).mtimeMs > then, 'the clock');
}

/** Renames, at a time that nothing before or after shares. */
async function rename(box, ...pairs: [from: string, to: string][]) {
  await nextTick(box);
  for (const [from, to] of pairs) fs.renameSync(box.path(from), box.path(to));
  await nextTick(box);
}

const swap = (box) => rename(box, ['a', 'between'], ['b', 'a'], ['between', 'b']);

for (const order of [['a', 'b'], ['b', 'a'], ['.']]) {
  test(`two projects that swap paths swap memories, carried in ${order.join(' and then ')}`, async (t) => {
    const box = createSandbox(t);
    const [a, b] = [box.repo('a'), box.repo('b', { other: '' })];
    const first = work(box, a, { 'MEMORY.md': 'Of A\n', 'only-a.md': 'A\n' });
    const second = work(box, b, { 'MEMORY.md': 'Of B\n' });
    const prompts = [first, second].map(({ id, cwd }) => ({ display: id, project: cwd, sessionId: id }));
    box.write(join(box.config, 'history.jsonl'), jsonLines(prompts));
    await swap(box);
    const before = userFiles(box);
    for (const folder of order) await repair(box, box.path(folder));
    assert.deepEqual(memoryOf(box, b), { 'MEMORY.md': 'Of A\n', 'only-a.md': 'A\n' });
    assert.deepEqual(memoryOf(box, a), { 'MEMORY.md': 'Of B\n' });
    assert.equal(
      box.read(join(box.config, 'history.jsonl')),
      jsonLines([
        { ...prompts[0], project: b },
        { ...prompts[1], project: a },
      ]),
    );
    for (const folder of order.toReversed()) await undo(box, folder === '.' ? a : box.path(folder));
    assert.deepEqual(userFiles(box), before);
  });
}

test('a project with no memory gets none by a swap', async (t) => {
  const box = createSandbox(t);
  const [a, b] = [box.repo('a'), box.repo('b', { other: '' })];
  work(box, a, { 'MEMORY.md': 'Of A\n' });
  work(box, b, {});
  await swap(box);
  for (const folder of [b, a]) await repair(box, folder);
  assert.deepEqual([memoryOf(box, b), memoryOf(box, a)], [{ 'MEMORY.md': 'Of A\n' }, {}]);
});

test('memory that was written between a swap and its carry stays with the project that wrote it', async (t) => {
  const box = createSandbox(t);
  const [a, b] = [box.repo('a'), box.repo('b', { other: '' })];
  work(box, a, { 'MEMORY.md': '- Of A\n' });
  work(box, b, { 'MEMORY.md': '- Of B\n' });
  await swap(box);
  work(box, a, { 'MEMORY.md': '- Of A\n- More of B\n' });
  for (const folder of [a, b]) await box.ok(['carry', '--apply', '-C', folder]);
  const linesOf = (project: string) => memoryOf(box, project)['MEMORY.md'].trim().split('\n').sort();
  assert.deepEqual([linesOf(b), linesOf(a)], [['- Of A'], ['- More of B', '- Of B']]);
});

test('memory folders that link into their projects are left alone in a swap', async (t) => {
  const box = createSandbox(t);
  const [a, b] = ['a', 'b'].map((name) => box.repo(name, { 'notes/MEMORY.md': `Of ${name}\n` }));
  for (const cwd of [a, b]) {
    work(box, cwd, {});
    fs.symlinkSync(join(cwd, 'notes'), slugPath(box, cwd, 'memory'));
  }
  await swap(box);
  for (const folder of [a, b]) await repair(box, folder);
  assert.deepEqual(
    [memoryOf(box, b), memoryOf(box, a)],
    [{ 'MEMORY.md': 'Of a\n' }, { 'MEMORY.md': 'Of b\n' }],
  );
  assert.deepEqual(
    [a, b].map((cwd) => box.git(cwd, 'status', '--porcelain')),
    ['', ''],
  );
});

test('Gemini CLI memories are swapped too', async (t) => {
  const box = createSandbox(t);
  const [a, b] = [box.repo('a'), box.repo('b', { other: '' })];
  for (const [cwd, slug] of [
    [a, 'a'],
    [b, 'b'],
  ]) {
    registerSession(box.root, { agent: 'gemini', ...geminiSession(box, cwd) });
    box.write(geminiPath(box, 'tmp', slug, 'memory/MEMORY.md'), `Of ${slug}\n`);
  }
  await swap(box);
  for (const folder of [a, b]) await repair(box, folder);
  assert.deepEqual(
    ['a', 'b'].map((slug) => filesIn(box, geminiPath(box, 'tmp', slug, 'memory'))),
    [{ 'MEMORY.md': 'Of b\n' }, { 'MEMORY.md': 'Of a\n' }],
  );
});

async function usedBeforeTheCarry(t) {
  const box = createSandbox(t);
  const [app, old] = [box.repo('app'), box.path('app-old')];
  work(box, app, { 'MEMORY.md': '- [Tabs](tabs.md)\n- Old fact\n', 'tabs.md': 'Tabs\n' });
  await rename(box, ['app', 'app-old']);
  box.repo('app', { other: '' });
  return { box, app, old };
}

test('a new project at the old path keeps what it wrote, and the moved one gets the rest', async (t) => {
  const { box, app, old } = await usedBeforeTheCarry(t);
  const index = '- [Tabs](tabs.md)\n- Old fact\n- [Go](go.md)\n- New fact\n';
  work(box, app, { 'MEMORY.md': index, 'go.md': 'Go\n' });
  const before = userFiles(box);
  assert.doesNotMatch((await repair(box, old)).notes.join(), /Set aside/);
  assert.deepEqual(memoryOf(box, old), {
    'MEMORY.md': '- [Tabs](tabs.md)\n- Old fact\n',
    'tabs.md': 'Tabs\n',
  });
  assert.deepEqual(memoryOf(box, app), { 'MEMORY.md': '- [Go](go.md)\n- New fact\n', 'go.md': 'Go\n' });
  await undo(box, old);
  assert.deepEqual(userFiles(box), before);
});

test('memory that cannot be told apart is set aside and named', async (t) => {
  const { box, app, old } = await usedBeforeTheCarry(t);
  work(box, app, {});
  for (const name of ['MEMORY.md', 'tabs.md'])
    fs.appendFileSync(slugPath(box, app, 'memory', name), 'By hand\n');
  const mixed = memoryOf(box, app);
  const { notes } = await repair(box, old);
  assert.deepEqual(
    [memoryOf(box, old), memoryOf(box, app)],
    [{ 'MEMORY.md': '- [Tabs](tabs.md)\n- Old fact\n' }, {}],
  );
  assert.deepEqual(filesIn(box, slugPath(box, app, 'memory.unsorted')), mixed);
  assert.match(notes.join(), /Set aside: \S+memory.unsorted\/MEMORY.md.*Set aside: \S+tabs.md/);
});

test('a session that no hook saw stays with the new project, if it began there', async (t) => {
  const { box, app, old } = await usedBeforeTheCarry(t);
  const { id, transcript } = piSession(box, app);
  fs.utimesSync(transcript, new Date(), new Date());
  await repair(box, old);
  assert.deepEqual(
    sessionsOf(box, app).map((session) => session.id),
    [id],
  );
});

test('a project that is moved onto the path of one that has moved on does not get its memory', async (t) => {
  const box = createSandbox(t);
  const [app, next] = [box.repo('app'), box.repo('next', { other: '' })];
  work(box, app, { 'MEMORY.md': 'Old\n' });
  work(box, next, { 'MEMORY.md': 'Next\n' });
  writeHistory(box, []);
  await rename(box, ['app', 'app-old']);
  assert.match((await transfer(box, 'move', next, app)).notes.join(), /carry --apply -C \S+app-old/);
  await repair(box, box.path('app-old'));
  assert.deepEqual(
    [memoryOf(box, app), memoryOf(box, box.path('app-old'))],
    [{ 'MEMORY.md': 'Next\n' }, { 'MEMORY.md': 'Old\n' }],
  );
});

async function inStep(t) {
  const { desktop, laptop } = twoMachines(t);
  claudeSession(desktop, desktop.project);
  const set = (box, text: string) => remember(box, box.project, 'MEMORY.md', text);
  set(desktop, 'one\ntwo\n');
  await sendOver(desktop, laptop);
  return { desktop, laptop, set, index: (box) => memoryOf(box, box.project) };
}

test('a change on one machine arrives, whether it adds, edits or deletes a line', async (t) => {
  const { desktop, laptop, set, index } = await inStep(t);
  for (const [from, to, text] of [
    [desktop, laptop, 'one\ntwo\nthree\n'],
    [laptop, desktop, 'one\nTWO\nthree\n'],
    [laptop, desktop, 'three\n'],
    [desktop, laptop, 'one\ntwo\n'],
  ] as const) {
    set(from, text);
    // The machine that is behind changes nothing.
    await sendOver(to, from);
    await sendOver(from, to);
    assert.deepEqual([index(from), index(to)], [{ 'MEMORY.md': text }, { 'MEMORY.md': text }]);
    assert.equal((await sendOver(from, to)).changed, 0);
  }
});

test('after changes on both machines, both get one index with every line', async (t) => {
  const { desktop, laptop, set, index } = await inStep(t);
  set(desktop, 'first\none\ntwo\n');
  set(laptop, 'one\ntwo\nlast');
  await sendOver(desktop, laptop);
  await sendOver(laptop, desktop);
  const merged = { 'MEMORY.md': 'first\none\ntwo\nlast\n' };
  assert.deepEqual([index(desktop), index(laptop)], [merged, merged]);
});

test('a memory that was deleted here comes back only once it has changed there', async (t) => {
  const { desktop, laptop, index } = await inStep(t);
  remember(desktop, desktop.project, 'wrong.md', 'Use tabs\n');
  await sendOver(desktop, laptop);
  fs.rmSync(slugPath(laptop, laptop.project, 'memory/wrong.md'));
  assert.match((await sendOver(desktop, laptop)).notes.join(), /wrong\.md, which has been deleted here/);
  assert.deepEqual(Object.keys(index(laptop)), ['MEMORY.md']);
  remember(desktop, desktop.project, 'wrong.md', 'Use spaces\n');
  await sendOver(desktop, laptop);
  assert.equal(index(laptop)['wrong.md'], 'Use spaces\n');
});

test('a memory folder that was lost comes back whole', async (t) => {
  const { desktop, laptop, index } = await inStep(t);
  fs.rmSync(slugPath(laptop, laptop.project, 'memory'), { recursive: true });
  await sendOver(desktop, laptop);
  assert.deepEqual(index(laptop), index(desktop));
});

test('a change that was imported and undone arrives again', async (t) => {
  const { desktop, laptop, set, index } = await inStep(t);
  set(desktop, 'two\n');
  await sendOver(desktop, laptop);
  await undo(laptop, laptop.project);
  assert.deepEqual(index(laptop), { 'MEMORY.md': 'one\ntwo\n' });
  await sendOver(desktop, laptop);
  assert.deepEqual(index(laptop), { 'MEMORY.md': 'two\n' });
});

test('a memory that is no text is kept beside its namesake, once', async (t) => {
  const { desktop, laptop } = await inStep(t);
  for (const [box, byte] of [
    [desktop, 0xfe],
    [laptop, 0xff],
  ] as const)
    box.write(slugPath(box, box.project, 'memory/a.png'), Buffer.from([byte]));
  for (const _ of [1, 2]) await sendOver(desktop, laptop);
  assert.deepEqual(Object.keys(memoryOf(laptop, laptop.project)).sort(), [
    'MEMORY.md',
    'a.carried.png',
    'a.png',
  ]);
});

test('a byte order mark and CRLF make no line new', () => {
  assert.equal(mergeTexts('# Index\none\n', '\uFEFF# Index\r\ntwo\r\n'), '# Index\none\ntwo\r\n');
});

test('a merge loses no line, and a second one changes nothing', () => {
  const line = fc.constantFrom('a', 'b', 'c', '', '---', 'name: x', 'name: y', 'a\r');
  const text = fc.array(line, { maxLength: 8 }).map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(text, text, (ours, theirs) => {
      const merged = mergeTexts(ours, theirs);
      const lines = new Set(['', ...merged.split('\n').map((each) => each.trimEnd())]);
      for (const each of `${ours}\n${theirs}`.split('\n')) assert.ok(lines.has(each.trimEnd()), each);
      assert.equal(mergeTexts(merged, theirs), merged);
    }),
    seeded(500),
  );
});
