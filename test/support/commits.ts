// What the tests of the git hooks share: one installed root for a whole file, and a repository for each test.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { slugFolder } from '../../lib/agents/claude/sessions/slug.ts';
import { findProject } from '../../lib/checkout/project.ts';
import { installGitHooks, uninstallGitHooks } from '../../lib/install/git-hooks/install.ts';
import { installProgram } from '../../lib/install/program.ts';
import { emptyReport } from '../../lib/install/steps.ts';
import { gitHooksUpkeep } from '../../lib/upkeep/git-hooks.ts';
import { createSandbox, repository, type RunOptions } from './sandbox.ts';

export const huskyProgram = join(repository, 'node_modules/husky/bin.js');

export const jsonLines = (...lines: object[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

export const promptLine = (content: string, more = {}) => ({
  parentUuid: null,
  type: 'user',
  message: { role: 'user', content },
  uuid: randomUUID(),
  timestamp: new Date().toISOString(),
  sessionId: 'a-session',
  ...more,
});

export const TRANSCRIPT = jsonLines(promptLine('a secret'), promptLine('another'));

export function createGitBox(test?: Parameters<typeof createSandbox>[0], box = createSandbox(test)) {
  installProgram(box.root);
  box.env.GIT_EDITOR = 'true';
  let count = 0;

  const trySh = (cwd: string, script: string, env?: RunOptions['env']) =>
    box.run('sh', ['-ec', script], { cwd, env });

  /** Runs a script that must succeed with no warning from rootbound, and gives its output. */
  async function sh(cwd: string, script: string, env?: RunOptions['env']) {
    const { status, stdout, stderr } = await trySh(cwd, script, env);
    assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
    assert.doesNotMatch(stderr, /rootbound/);
    return stdout.trim();
  }

  async function install(cwd: string, shared = false) {
    const report = emptyReport();
    await installGitHooks({ root: box.root, cwd, dryRun: false, report }, shared);
    assert.deepEqual(report.failures, []);
    return { ...report, notes: [...report.notes, ...report.todo.map(({ message }) => message)] };
  }

  const newRepo = (files?: Record<string, string>) => box.repo(`app ${++count}`, files);

  return {
    ...box,
    sh,
    trySh,
    install,
    newRepo,

    async uninstall(cwd: string) {
      const report = emptyReport();
      await uninstallGitHooks(box.root, cwd, report);
      assert.deepEqual(report.failures, []);
      return report;
    },

    async hookedRepo(files?: Record<string, string>) {
      const app = newRepo(files);
      await install(app);
      return app;
    },

    /** Runs the real husky, as `npm install` would. */
    async husky(cwd: string) {
      box.folder(join(cwd, 'node_modules'));
      assert.equal((await box.run(process.execPath, [huskyProgram], { cwd })).stdout, '');
    },

    status: async (cwd: string, all = false) =>
      await gitHooksUpkeep.status({ root: box.root, cwd, project: findProject(cwd), all }),

    /** Whether a commit of a transcript is refused in this checkout. It leaves nothing behind. */
    async refuses(cwd: string) {
      box.write(join(cwd, 'leak.txt'), TRANSCRIPT);
      const { status, stderr } = await trySh(cwd, 'git add leak.txt; git commit -qm leak');
      await sh(cwd, status === 0 ? 'git reset -q --hard HEAD~' : 'git rm -qf leak.txt');
      assert.ok(status === 0 || stderr.includes('leak.txt: a transcript'), stderr);
      return status !== 0;
    },

    /** A session with a transcript, and the environment of its shell commands. */
    session(cwd: string, prompt = 'go') {
      const id = randomUUID();
      const transcript = box.write(join(slugFolder(box.root, cwd), `${id}.jsonl`), '');
      const ask = (text: string) =>
        fs.appendFileSync(transcript, jsonLines(promptLine(text, { sessionId: id, cwd })));
      ask(prompt);
      return { id, transcript, ask, env: { CLAUDE_CODE_SESSION_ID: id } };
    },

    /** The ids of the sessions in a commit's note, as git itself finds it. */
    linked: (cwd: string, commit = 'HEAD') =>
      box
        .git(cwd, 'log', '-1', '--no-notes', '--notes=rootbound', '--format=%N', commit)
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line).session as string),

    /** Give `env` to a command; `count()` is how many Node processes it has started. */
    nodeStarts() {
      const log = box.write(`starts-${++count}`, '');
      const probe = box.write(
        `probe-${count}.cjs`,
        `require('fs').appendFileSync(${JSON.stringify(log)}, '.');`,
      );
      return { env: { NODE_OPTIONS: `--require ${probe}` }, count: () => box.read(log).length };
    },
  };
}

/** A shell command that commits a new file. */
export const commitFile = (name: string, content = name) =>
  `echo ${content} >${name}; git add ${name}; git commit -qm ${name}`;
