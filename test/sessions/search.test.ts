import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { searchLines, storedExactly, storedText } from '../../lib/formats/json-lines-search.ts';
import { withOpenFile } from '../../lib/formats/json-lines.ts';
import { allSessions } from '../../lib/sessions/find.ts';
import { searchSessions } from '../../lib/sessions/search.ts';
import { seeded } from '../support/property.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, jsonLines, piSession } from '../support/stores.ts';

const box = createSandbox({ after });
const answer = (text: string, more = {}) => ({
  type: 'assistant',
  message: { content: [{ type: 'text', text }] },
  ...more,
});

const matches = async (...words: string[]) =>
  (await searchSessions(box.root, allSessions(box.root), { words }, assert.fail)).map(
    ({ match }) => match.text,
  );

test('a word is found in any letter case, however JSON or Unicode spells it', async () => {
  const said = String.raw`Naïve "ΟΔΟΣ" in C:\Temp\new, a/b <div> (x+y)* 日本 😀 İzmir`;
  const escape = (json: string) =>
    json
      .replace(
        /[^ -~\n]|[<>]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
      )
      .replaceAll('/', '\\/');
  for (const line of [said, said.normalize('NFD')].map((text) => jsonLines([answer(text)]))) {
    for (const rest of [line, escape(line)]) claudeSession(box, box.dir, { rest });
  }
  const words = [
    'NAÏVE',
    'nai\u0308ve',
    '"οδος"',
    String.raw`c:\temp\new`,
    'a/b',
    '<div>',
    '(x+y)*',
    '日本',
    '😀',
    'İZMIR',
    '" in c',
    '\\',
  ];
  for (const word of words) assert.deepEqual(await matches(word), [said, said, said, said], word);
  for (const word of ['naive', 'x.y', '\\\\', 'u00']) assert.deepEqual(await matches(word), [], word);
});

test('all words must be said in one session, and the line with most of them is shown', async () => {
  const rest = jsonLines([
    answer('The quota\nis for each tenant and quota\nonly'),
    answer('A subtask about zebras', { isSidechain: true }),
  ]);
  claudeSession(box, box.dir, {
    prompt: '<div> tenant billing<system-reminder>injected</system-reminder>',
    rest,
  });
  claudeSession(box, box.dir, { prompt: 'tenant alone' });
  assert.deepEqual(await matches('quota', 'tenant'), ['is for each tenant and quota']);
  assert.deepEqual(await matches('billing', 'quota'), ['<div> tenant billing']);
  for (const words of [['alone', 'quota'], ['injected'], ['zebras'], ['parentUuid']])
    assert.deepEqual(await matches(...words), []);
});

test('the byte search finds what parsing every line finds, wherever a read ends', () => {
  const padding = fc.oneof(
    fc.nat(40),
    fc.integer({ min: 16_340, max: 16_400 }),
    fc.integer({ min: 258_000, max: 258_050 }),
    fc.integer({ min: 262_100, max: 262_160 }),
    fc.nat(600_000),
  );
  const lines = fc.array(fc.tuple(padding, fc.constantFrom('Nëedle', 'needle', ''), fc.nat(270_000)), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(lines, fc.boolean(), (parts, ended) => {
      const all = parts.map(([before, word, rest], index) => ({
        index,
        text: 'x'.repeat(before) + word + 'y'.repeat(rest % 2 ? rest : 0),
      }));
      const file = box.write('lines.jsonl', ended ? jsonLines(all) : jsonLines(all).trimEnd());
      for (const [pattern, word] of [
        [storedText('nËedle'), 'Nëedle'],
        [storedExactly('needle'), 'needle'],
      ] as const) {
        const found = withOpenFile(file, (open) => [...searchLines(open, { pattern })]);
        assert.deepEqual(
          found.map(({ line }) => line.index),
          all.filter(({ text }) => text.includes(word)).map(({ index }) => index),
        );
      }
    }),
    seeded(60),
  );
});

test('the byte search passes over the lines that it is told to, and none of their neighbours', () => {
  const part = fc.record({ skip: fc.boolean(), word: fc.constantFrom('needle', ''), rest: fc.nat(5000) });
  fc.assert(
    fc.property(fc.array(part, { maxLength: 12 }), (parts) => {
      const all = parts.map(({ skip, word, rest }) => ({ skip, text: word + 'y'.repeat(rest) }));
      const search = { pattern: storedExactly('needle'), unless: /^\{"skip":true/ };
      const found = withOpenFile(box.write('lines.jsonl', jsonLines(all)), (open) => [
        ...searchLines(open, search),
      ]);
      assert.deepEqual(
        found.map(({ line }) => line),
        all.filter(({ skip, text }) => !skip && text.includes('needle')),
      );
    }),
    seeded(200),
  );
});

test('sessions narrows by project, time, branch and number, and resume takes the one match', async (t) => {
  const own = createSandbox(t);
  const app = own.repo('app');
  const long = `Retry the upload ${'again and '.repeat(30)}stop`;
  const old = claudeSession(own, app, { id: 'aaaa', prompt: long });
  fs.utimesSync(old.transcript, new Date('2020-01-10'), new Date('2020-01-10'));
  claudeSession(own, own.worktree(app, 'side'), {
    id: 'bbbb',
    prompt: 'Upload 404, as in 0badc0de',
    rest: jsonLines([{ gitBranch: 'side' }]),
  });
  claudeSession(own, own.repo('other'), { id: 'cccc', prompt: 'upload elsewhere' });
  piSession(own, app);
  const ids = async (...words: string[]) =>
    (await own.json(['sessions', ...words], { cwd: app })).map(({ id }) => id).join(' ');
  assert.equal(await ids('upload'), 'bbbb aaaa');
  assert.equal(await ids('upload', '--all', '--limit', '2', '--since', '2020-01-09'), 'cccc bbbb');
  assert.equal(await ids('upload', '--since', '1w'), 'bbbb');
  assert.equal(await ids('--branch', 'main'), 'aaaa');
  for (const words of [['--since', '7'], ['--since', '2026-02-30'], ['--limit', '0'], ['']])
    assert.equal((await own.rootbound(['sessions', ...words])).status, 2, words.join(' '));

  own.write('bin/claude', '#!/bin/sh\necho "$PWD $*"\n', 0o755);
  const resume = (...words: string[]) =>
    own.rootbound(['resume', ...words], { cwd: app, env: { PATH: own.path('bin') } });
  assert.equal((await resume('404', '--', '-p')).stdout, `${own.path('side')} --resume bbbb -p\n`);
  assert.equal((await resume('upload', 'retry')).stdout, `${app} --resume aaaa\n`);
  const several = await resume('upload');
  assert.deepEqual([several.status, several.stdout.split('\n').length], [1, 4]);
  assert.ok(several.stdout.endsWith(`user: ${long}\n`), several.stdout);
  assert.match((await resume('0badc0de')).stderr, /No session's id starts with 0badc0de\./);
});
