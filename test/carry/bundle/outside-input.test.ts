// A bundle can have been cut short, altered or made by hand.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Header } from 'tar';
import { importBundle } from '../../../lib/carry/bundle/import.ts';
import { allSessions } from '../../../lib/sessions/find.ts';
import { isRefusal } from '../../../lib/system/refusal.ts';
import { seeded } from '../../support/property.ts';
import { createSandbox, fingerprint } from '../../support/sandbox.ts';
import { claudeMessage, jsonLines } from '../../support/stores.ts';

const TOP = 'rootbound-sessions';
const TRANSCRIPT = jsonLines([claudeMessage('s1', 'C:\\src\\App', 'Hello')]);

const manifest = () => ({
  version: 1,
  project: { path: 'C:\\src\\App', rootCommits: [] },
  checkouts: [{ path: '.', branch: 'main' }],
  sessions: [
    {
      agent: 'claude',
      id: 's1',
      checkout: 0,
      folder: '.',
      modifiedMs: 1e12,
      auxiliary: false,
      files: [
        {
          name: 'transcript.jsonl',
          size: TRANSCRIPT.length,
          modifiedMs: 1e12,
          sha256: createHash('sha256').update(TRANSCRIPT).digest('hex'),
        },
      ],
    },
  ],
  shared: [],
  links: [],
});

function entry(path: string, content = '', more = {}) {
  const [block, body] = [Buffer.alloc(512), Buffer.from(content)];
  new Header({ path, size: body.length, type: 'File', mtime: new Date(0), ...more }).encode(block);
  return Buffer.concat([block, body, Buffer.alloc(-body.length & 511)]);
}

const bundleOf = (listed: unknown = manifest(), transcript = TRANSCRIPT, ...more: Buffer[]) =>
  gzipSync(
    Buffer.concat([
      entry(`${TOP}/claude/s1/transcript.jsonl`, transcript),
      ...more,
      entry(`${TOP}/manifest.json`, JSON.stringify(listed)),
      Buffer.alloc(1024),
    ]),
  );

const run = (box, bundle: Buffer, apply = true) =>
  importBundle(
    { root: box.root, cwd: box.path('app'), apply, progress() {}, warn: assert.fail },
    { open: () => ({ name: 'b.tgz', stream: Readable.from([bundle]) }), force: false, words: [] },
  );

test('a bundle that is not exactly what its manifest says is refused, and nothing is written', async (t) => {
  const box = createSandbox(t);
  box.repo('app');
  const before = fingerprint(box.dir);
  const adding = (...more: Buffer[]) => bundleOf(manifest(), TRANSCRIPT, ...more);
  for (const [bundle, cause] of [
    [bundleOf().subarray(0, -30), /cut short/],
    [Buffer.from('plain text'), /no bundle/],
    [Buffer.alloc(0), /no bundle/],
    [gzipSync('no tar'), /no bundle/],
    [gzipSync(entry(`${TOP}/claude/s1/transcript.jsonl`, TRANSCRIPT).subarray(0, 600)), /cut short/],
    [bundleOf(manifest(), TRANSCRIPT.replace('Hello', 'Hullo')), /does not match its digest/],
    [bundleOf({ version: 2 }), /format version 2.*Upgrade/],
    [adding(entry(`${TOP}/claude/s1/extra`)), /does not list claude\/s1\/extra/],
    [adding(entry(`${TOP}/claude/s1/transcript.jsonl`)), /twice/],
    [adding(entry(`${TOP}/link`, '', { type: 'SymbolicLink', linkpath: box.home })), /is a link/],
    [adding(entry(`${TOP}/link`, '', { type: 'Link', linkpath: 'x' })), /is a link/],
    [adding(entry(`${TOP}/pipe`, '', { type: 'FIFO' })), /special file/],
    [adding(entry(box.path('absolute'))), /absolute path/],
    [adding(entry(`${TOP}/../up`)), /"\.\."/],
    [adding(entry(`${TOP}/huge`, '', { size: 2 ** 37 })), /larger than the limit/],
  ] as const) {
    await assert.rejects(run(box, bundle), { name: 'Refusal', message: cause });
    assert.deepEqual([fingerprint(box.dir), fs.readdirSync(box.config)], [before, []]);
  }
});

test('Windows paths in a bundle are bound to the clone', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  await run(box, bundleOf());
  assert.deepEqual(
    allSessions(box.root).map(({ cwd }) => cwd),
    [app],
  );
});

test('whatever a manifest holds, it is refused or stays inside the project and the root', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  box.git(app, 'branch', 'side');
  fs.symlinkSync(box.folder('outside'), join(app, 'link'));
  const odd = [
    '',
    '.',
    '..',
    '../x',
    '/',
    '/etc/x',
    'link/x',
    '.git/hooks',
    '.claude/commands',
    'C:\\x',
    '-f',
    'side',
    'pi',
    'codex',
    'a\0b',
    '__proto__',
  ];
  const value = fc.oneof(
    fc.constantFrom(...odd),
    fc.constantFrom(-1, 1, 1e300, null),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const places = (node: object): [object, string][] =>
    Object.entries(node).flatMap(([key, child]) => [
      [node, key],
      ...(child && typeof child === 'object' ? places(child) : []),
    ]);
  let worktrees = 0;
  const property = fc.asyncProperty(
    fc.constantFrom(...odd),
    fc.array(fc.tuple(fc.nat(), value), { maxLength: 2 }),
    async (path, changes) => {
      const listed = { ...manifest(), checkouts: [{ path, branch: 'side' }] };
      const all = places(listed);
      for (const [index, replacement] of changes) Reflect.set(...all[index % all.length], replacement);
      const outcome = await run(box, bundleOf(listed), false).catch((error) =>
        assert.ok(isRefusal(error), error),
      );
      for (const change of outcome ? outcome.changes : []) {
        const [, worktree] = /^make the worktree (.*), on/s.exec(change) ?? [];
        if (worktree === undefined) assert.ok(change.includes(`${box.home}/.`), change);
        else
          assert.ok(
            worktree.startsWith(`${app}/`) &&
              !/^(link\/|\.git|\.claude\/commands)/.test(worktree.slice(app.length + 1)),
            change,
          );
        if (worktree !== undefined) worktrees++;
      }
    },
  );
  await fc.assert(property, seeded(200));
  assert.ok(worktrees > 0);
});
