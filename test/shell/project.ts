// A project in which commands can really be run, and a record of its other checkouts to compare afterwards.
import fs from 'node:fs';
import { inspectCommand } from '../../lib/admission/shell-guard.ts';
import { findCheckout } from '../../lib/checkout/checkout.ts';
import { fingerprint, type Sandbox } from '../support/sandbox.ts';

const IGNORED = /^(\.env|build\/|node_modules\/)|\.log$/;

/** `@main` has uncommitted work, as has the worktree `@busy`. `@idle` has none. The session works in `@own`. */
export function createProject(box: Sandbox) {
  const main = box.repo('home/code/app', {
    '.gitignore': '.env\n*.log\nbuild/\nnode_modules\n.trees/\n',
    'README.md': 'alpha\n',
    'docs/guide.md': 'alpha\n',
    'lib/one.js': 'alpha\n',
    'lib/two.js': 'alpha\n',
    'lib/with space.js': 'alpha\n',
    'tools/deploy.sh':
      '#!/bin/sh\nset -e\ncd "$(dirname "$0")/.."\ncase "$1" in\n  stamp) date > STAMP;;\n  *) ls;;\nesac\n',
  });
  box.git(main, 'branch', 'spare');
  fs.rmSync(`${main}/.git/hooks`, { recursive: true, force: true });
  const paths = {
    main,
    own: box.worktree(main, `${main}/.trees/topic`),
    busy: box.worktree(main, `${main}/.trees/busy`),
    idle: box.worktree(main, 'home/code/idle'),
    tmp: box.folder('home/code/tmp'),
  };
  const { own } = paths;
  box.write(`${own}/lib/three.js`, 'topic\n');
  box.git(own, 'add', '--all');
  box.git(own, 'commit', '--quiet', '--message', 'Topic');
  for (const name of ['.env', 'build/out.js', 'node_modules/dep/index.js', 'todo.txt', 'lib/two.js'])
    box.write(`${main}/${name}`, 'unsaved\n');
  box.write(`${paths.busy}/lib/one.js`, 'unsaved\n');
  box.write(`${own}/build/out.js`, 'built here\n');
  fs.symlinkSync(`${main}/lib`, `${own}/mainlib`);
  fs.symlinkSync(`${main}/README.md`, `${own}/mainreadme`);

  const fill = (text: string) => text.replace(/@(main|own|busy|idle|tmp)\b/g, (_, name) => paths[name]);
  const [code, saved] = [box.path('home/code'), box.path('saved')];
  const copy = { recursive: true, verbatimSymlinks: true };
  fs.cpSync(code, saved, copy);

  /** Of an ignored file only its deletion counts, and of a new one nothing. */
  function others() {
    return [main, paths.busy].map((top) => {
      if (![top, main].every((folder) => fs.existsSync(`${folder}/.git`))) return 'gone';
      const files = Object.entries(fingerprint(top, /^\.(git|trees)$/));
      return {
        files: files.filter(([name]) => !IGNORED.test(name)),
        ignored: ['.env', 'build/out.js', 'node_modules/dep/index.js'].map((name) =>
          fs.existsSync(`${top}/${name}`),
        ),
        git: box.git(top, 'status', '--porcelain=v2', '--branch'),
      };
    });
  }

  const inspect = (command: string, cwd = own) =>
    inspectCommand(box.root, { command: fill(command), cwd, own: findCheckout(own)! });

  return {
    ...paths,
    fill,
    others,
    run: (command: string) => box.run('bash', ['--norc', '-c', fill(command)], { cwd: own }),
    inspect,
    guard: async (command: string, cwd = own) => (await inspect(command, cwd)).objection,
    reset() {
      fs.rmSync(code, { recursive: true, force: true });
      fs.cpSync(saved, code, copy);
    },
  };
}
