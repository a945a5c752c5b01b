import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { ZSH } from '../shell/project.ts';

test("in zsh, a session keeps out of main and still runs zsh's own syntax at home", async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { 'src/a.txt': 'a\n', 'src/deep/er/run.log': 'log\n' });
  await box.ok(['init'], { cwd: main });
  const tree = box.worktree(main, 'fix');
  const strays = [
    `rm ${main}/**/*.log`,
    `ls *.md(N); rm ${main}/src/a.txt`,
    `echo x >! ${main}/src/a.txt`,
    `noglob rm ${main}/src/a.txt`,
    `tops=(${main} .); rm $tops[1]/src/a.txt`,
  ];
  const atHome = ['echo $ZSH_VERSION >! version', `tops=(. ${main}); rm \${tops[1]}/**/*.log`];
  const steps = [...strays, ...atHome].map((command) => bash(command));
  const { calls } = await runClaude(box, { cwd: tree, steps, env: { SHELL: ZSH } });

  assert.deepEqual(
    calls.map(({ result }) => /This session works in the worktree/.test(result)),
    [...strays.map(() => true), ...atHome.map(() => false)],
    JSON.stringify(calls),
  );
  assert.equal(box.git(main, 'status', '--porcelain'), '');
  assert.match(box.read(`${tree}/version`), /^5\./);
  assert.ok(!fs.existsSync(`${tree}/src/deep/er/run.log`));
});
