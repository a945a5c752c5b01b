import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { threeCheckouts } from '../routing/calls.ts';
import { createSandbox } from '../support/sandbox.ts';
import { ENTRANCES } from './entrances.ts';

const PASSED = /^passed$/;
const RAN = /^(?![^]*works in the worktree)/;

/** What it is, the caller's folder, the path, and the answer. Both are relative to the sandbox, unless led by a dot. */
const WRITES: [string, string, string, RegExp][] = [
  ['its own worktree', 'app-2', 'app-2/a', PASSED],
  ['a relative path', 'app-2', './b', PASSED],
  ['main, from a worktree', 'app-2', 'app/c', /belongs to another checkout.*meant .*\/app-2\/c$/m],
  ['a sibling', 'app-2', 'app/trees/inner/d', /belongs to another checkout.*meant .*\/app-2\/d$/m],
  ['main, by ..', 'app/trees/inner', '../../e', /belongs to another checkout.*meant .*\/inner\/e$/m],
  ['main, through a symlink', 'app-2', './link/f', /belongs to another checkout.*meant .*\/app-2\/src\/f$/m],
  ['a file that git ignores in main', 'app-2', 'app/.env', PASSED],
  ['a file that the settings allow', 'app-2', 'app/notes/g', PASSED],
  ["main's HEAD", 'app-2', 'app/.git/HEAD', /\.git/],
  ['a worktree, from main', 'app', 'app-2/h', PASSED],
];

/** The same for commands, in which `@` is the sandbox. */
const SHELL: [string, string, string, RegExp][] = [
  ['writes its own worktree', 'app-2', 'echo x >j', RAN],
  ['reads main', 'app-2', 'git -C @/app log -1 && ls @/app', RAN],
  ['writes main', 'app-2', 'echo x >@/app/k', /belongs to another checkout.*meant: echo x >.*\/app-2\/k$/m],
  ['resets main', 'app/trees/inner', 'cd ../.. && git reset --hard', /`git reset --hard` changes it/],
  ['writes main through a symlink', 'app-2', 'touch link/l', /belongs to another checkout/],
  ['writes a file that git ignores in main', 'app-2', 'echo x >@/app/.env', RAN],
  ['deletes that file', 'app-2', 'rm @/app/.env', /deletes it/],
  ['writes where the settings allow', 'app-2', 'mkdir -p @/app/notes/m', RAN],
  ['writes a worktree from main', 'app', 'touch @/app-2/n', RAN],
];

/** How a selected command ends, and how often it has run after two tries. */
const COMMANDS: [string, string, number][] = [
  ['succeeds', 'true', 2],
  ['fails', 'exit 3', 2],
  ['reports wrong usage as git does', 'exit 129', 2],
  ['kills itself', 'kill -KILL $$', 1],
  ['is terminated', 'kill -TERM $$', 1],
];

const config = { editGuard: { allow: ['notes/'] }, once: { commands: ['deploy'] } };

for (const [name, open] of Object.entries(ENTRANCES)) {
  test(`the answers of the entrance "${name}"`, async (t) => {
    const box = createSandbox(t);
    const { main, outer } = threeCheckouts(box, { '.rootbound.json': JSON.stringify(config) });
    fs.symlinkSync(`${main}/src`, `${outer}/link`);
    const entrance = await open(t, box, main);

    for (const [index, [what, cwd, path, answer]] of WRITES.entries()) {
      await t.test(`a write to ${what}`, async () => {
        assert.match(
          await entrance.write(`w${index}`, box.path(cwd), path.startsWith('.') ? path : box.path(path)),
          answer,
        );
      });
    }

    for (const [what, cwd, command, answer] of entrance.command ? SHELL : []) {
      await t.test(`a command that ${what}`, async () => {
        assert.match(await entrance.command(box.path(cwd), command.replaceAll('@', box.path())), answer);
      });
    }

    for (const editGuard of entrance.command ? [{ shell: false }, { mode: 'off' }] : []) {
      await t.test(`a command that writes main under ${JSON.stringify(editGuard)}`, async () => {
        box.write(`${outer}/.rootbound.json`, JSON.stringify({ editGuard }));
        await entrance.command(outer, `touch ${main}/unguarded`);
        box.git(outer, 'checkout', '.rootbound.json');
        fs.rmSync(`${main}/unguarded`);
      });
    }

    await t.test('a call of 11 MiB', async () => {
      assert.match(await entrance.write('s', outer, 'large', 'x'.repeat(11 * 2 ** 20)), PASSED);
    });

    for (const form of entrance.routes ? ['relative', 'absolute'] : []) {
      await t.test(`a write after the removal of a worktree that was written by ${form} path`, async () => {
        const tree = box.worktree(main, form);
        assert.match(await entrance.write(form, tree, form === 'relative' ? 'i' : `${tree}/i`), PASSED);
        box.git(main, 'worktree', 'remove', '--force', tree);
        for (const cwd of [tree, box.folder('home/.claude-empty-1/shell')]) {
          assert.match(await entrance.write(form, cwd, 'stray'), /which has been removed/);
        }
        assert.ok(!fs.existsSync(`${main}/stray`));
        assert.match(await entrance.write(form, main, form), /make the same call again/);
        assert.match(await entrance.write(form, main, form), PASSED);
      });
    }

    for (const [index, [what, ending, runs]] of (entrance.command ? COMMANDS : []).entries()) {
      await t.test(`a selected command that ${what}`, async () => {
        const deploy = box.write(`${index}/deploy`, `#!/bin/sh\nprintf x >>"$0.runs"\n${ending}\n`, 0o755);
        await entrance.command(outer, deploy);
        const second = await entrance.command(outer, deploy);
        assert.equal(box.read(`${deploy}.runs`).length, runs);
        assert.equal(/UNKNOWN[^]*slots settle/.test(second), runs === 1, second);
      });
    }
  });
}
