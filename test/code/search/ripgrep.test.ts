import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { createSandbox } from '../../support/sandbox.ts';
import { hits, indexed, settle } from '../../support/search.ts';
import { rgPath } from '../../support/tools.ts';

const WORDS = ['alpha', 'gamma', 'alphabet', 'Alpha', 'be_ta', 'größe', 'x', 'function alpha() {}', '"a.b"'];
const FILES = ['a.ts', 'b.py', 'src/c.go', 'src/deep/d.txt', 'new/e.rs', 'out/f.js', 'g.log'];

/** What is typed, and the same for ripgrep. */
const QUERIES = [
  ...['alpha', 'gamma', 'größe', 'x'].map((word) => [word, '--word-regexp', word]),
  ...['alpha gamma', '"a.b"'].map((phrase) => [phrase, '--fixed-strings', phrase]),
  ...['^alpha(bet)?$', 'be_ta|gam+a', 'a\\s+[gb]'].map((source) => [`/${source}/`, source]),
  ['/ALPHA\\b/i', '--ignore-case', 'ALPHA\\b'],
];

const line = fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }).map((words) => words.join(' '));
const step = fc.record({
  checkout: fc.nat(2),
  action: fc.constantFrom(
    'write',
    'write',
    'write',
    'swap',
    'delete',
    'rename',
    'binary',
    'commit',
    'ignore',
    'refresh',
  ),
  file: fc.constantFrom(...FILES),
  other: fc.constantFrom(...FILES),
  content: fc
    .tuple(fc.array(line, { maxLength: 5 }), fc.constantFrom('\n', '\r\n'))
    .map(([lines, end]) => lines.join(end)),
  searched: fc.nat(2),
  query: fc.constantFrom(...QUERIES),
});

test("after random edits in random worktrees, the hits are ripgrep's", async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', {
    'a.ts': 'alpha\ngamma\n',
    'src/c.go': 'alpha gamma\n',
    '.gitignore': '*.log\n',
  });
  const checkouts = [main, box.worktree(main, 'beside'), box.worktree(main, 'app/nested')];
  let compared = 0;

  function ripgrep(cwd: string, args: string[]) {
    const flags = ['--no-config', '--line-number', '--crlf', '--hidden', '--glob=!.git', '--glob=!/nested'];
    const { stdout, status } = spawnSync(rgPath, [...flags, ...args, '.'], {
      cwd,
      env: box.env,
      encoding: 'utf8',
    });
    assert.ok(status === 0 || status === 1);
    return [...stdout.matchAll(/^\.\/(.+?:\d+):/gm)].map(([, place]) => place).sort();
  }

  for (const top of checkouts) await indexed(box, top);
  const seed = Number(process.env.TEST_SEED ?? 6);
  for (const [index, change] of fc.sample(step, { seed, numRuns: 150 }).entries()) {
    const top = checkouts[change.checkout];
    const file = join(top, change.file);
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    const actions = {
      write: () => box.write(file, change.content),
      binary: () => box.write(file, `\0${change.content}`),
      swap() {
        if (!stats) return;
        box.write(
          file,
          box.read(file).replace(/alpha|gamma/g, (word) => (word === 'alpha' ? 'gamma' : 'alpha')),
        );
        fs.utimesSync(file, stats.atime, stats.mtime);
      },
      delete: () => fs.rmSync(file, { force: true }),
      rename: () =>
        stats && change.other !== change.file && fs.renameSync(file, box.write(join(top, change.other), '')),
      ignore: () => box.write(join(top, '.gitignore'), change.content.length % 2 ? '*.log\n' : 'out/\n'),
      commit() {
        // ripgrep leaves out an ignored file even when it is tracked, so those are never added.
        box.git(top, 'add', '--all', '--', ':!nested', ':!ou[t]/*', ':!*.log');
        box.git(top, 'commit', '--quiet', '--allow-empty', '--message', 'More');
      },
      refresh: () => indexed(box, top),
    };
    await actions[change.action]();
    if (index % 5 === 0) await settle();
    const [query, ...args] = change.query;
    for (const searched of new Set([top, checkouts[change.searched]])) {
      const found = (await hits(box, searched, query)).sort();
      assert.deepEqual(
        found,
        ripgrep(searched, args),
        `seed ${seed}, step ${index}: ${JSON.stringify(change)}`,
      );
      compared += found.length;
    }
  }
  assert.ok(compared > 100, `only ${compared} hits were compared`);
});
