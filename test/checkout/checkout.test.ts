import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { findCheckout } from '../../lib/checkout/checkout.ts';
import { listWorktrees } from '../../lib/checkout/pointers.ts';
import { findProject } from '../../lib/checkout/project.ts';
import { seeded } from '../support/property.ts';
import { createSandbox } from '../support/sandbox.ts';

test('a pointer file is followed exactly when git follows it', (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const worktree = box.worktree(app, 'tree');
  const pointer = fc.tuple(
    fc.constantFrom('gitdir: ', 'gitdir: ', 'gitdir:', ' gitdir: ', '\uFEFFgitdir: ', ''),
    fc.constantFrom(
      `${app}/.git/worktrees/tree`,
      '../app/.git/worktrees/tree',
      '../app/.git/worktrees/tree/',
      '../app',
      '.',
      '.git',
      '',
      'x'.repeat(5000),
    ),
    fc.constantFrom('', '\n', '\r\n', '\n\n', ' \n', '\nmore\n'),
  );
  fc.assert(
    fc.property(pointer, (parts) => {
      box.write('tree/.git', parts.join(''));
      let expected;
      try {
        expected = box.git(worktree, 'rev-parse', '--absolute-git-dir');
      } catch {
        expected = undefined;
      }
      assert.equal(findCheckout(worktree)?.gitDir, expected);
    }),
    seeded(120),
  );
});

test('any bytes in a pointer file are survived', (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  box.worktree(app, 'tree');
  const files = fc.constantFrom(
    'tree/.git',
    'app/.git/worktrees/tree/gitdir',
    'app/.git/worktrees/tree/commondir',
  );
  fc.assert(
    fc.property(files, fc.constantFrom('', 'gitdir: '), fc.uint8Array(), (file, start, bytes) => {
      const before = box.read(file);
      box.write(file, Buffer.concat([Buffer.from(start), bytes]));
      assert.ok(findProject(box.path('tree')).path.startsWith('/'));
      assert.ok(listWorktrees(`${app}/.git`).every(({ path }) => path.startsWith('/')));
      box.write(file, before);
    }),
    seeded(300),
  );
});
