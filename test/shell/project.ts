// A project in which commands can really be run, and a record of its other checkouts to compare afterwards.
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { judgeCommand } from '../../lib/admission/command.ts';
import { fingerprint, type Sandbox } from '../support/sandbox.ts';
import { toolProgram } from '../support/tools.ts';

export const ZSH = process.platform === 'darwin' ? '/bin/zsh' : toolProgram('zsh');

/** Programs that the tracer does not know, or that are not installed. Each does what the real one does to its words. */
const STAND_INS = {
  rtk: 'case $1 in -*) shift ;; esac; exec "$@"',
  mise: 'until [ "$1" = -- ]; do shift; done; shift; exec "$@"',
  grm: 'exec rm "$@"',
  ssh: '',
  docker: '',
  kubectl: '',
  man: '',
};

const IGNORED = /^(\.env|build\/|node_modules\/)|\.log$/;

/** `@main` has uncommitted work, as has the worktree `@busy`. `@idle` has none. The session works in `@own`. */
export function createProject(box: Sandbox, [shell, ...flags] = ['bash', '--norc']) {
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

  for (const [name, script] of Object.entries(STAND_INS))
    box.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  const env = { PATH: `${box.path('bin')}:${box.env.PATH}` };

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
    judgeCommand(box.root, {
      command: fill(command),
      folder: cwd,
      cwd: own,
      caller: undefined,
      canAsk: true,
      shell,
    });

  return {
    ...paths,
    fill,
    others,
    run: (command: string) => box.run(shell, [...flags, '-c', fill(command)], { cwd: own, env }),
    inspect,
    guard: async (command: string, cwd = own) => (await inspect(command, cwd)).objection,
    reset() {
      fs.rmSync(code, { recursive: true, force: true });
      fs.cpSync(saved, code, copy);
    },
  };
}

/** Judges each command and then runs it, so that a wrong label fails as a wrong verdict does. */
export async function mismatches(
  project,
  commands: string[],
  expected: { refused: boolean; changed: boolean },
) {
  const untouched = project.others();
  const found = [];
  for (const command of commands) {
    const verdict = await project.guard(command);
    const { stderr } = await project.run(command);
    const actual = {
      refused: verdict !== undefined,
      changed: !isDeepStrictEqual(project.others(), untouched),
    };
    if (!isDeepStrictEqual(actual, expected)) found.push({ command, ...actual, stderr, ...verdict });
    project.reset();
  }
  return found;
}
