// Where `resume` starts a session whose worktree was entered by hand, moved or removed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, claudeProgram, runClaude } from '../support/claude.ts';
import { codexProgram, runCodex } from '../support/codex.ts';
import { piProgram, runPi } from '../support/pi.ts';
import { cli, createSandbox } from '../support/sandbox.ts';
import { userFiles } from '../support/stores.ts';

const CLIENTS = {
  claude: { run: runClaude, program: claudeProgram, headless: [] },
  pi: { run: runPi, program: piProgram, headless: [] },
  codex: { run: runCodex, program: codexProgram, headless: ['exec'] },
};

async function withWorktree(t, agent: keyof typeof CLIENTS = 'claude') {
  const box = createSandbox(t);
  const { run, program, headless } = CLIENTS[agent];
  const app = box.repo('app', { '.gitignore': '.worktrees\n.claude\n' });
  await box.ok(['init'], { cwd: app });
  const tree = box.worktree(app, 'app/.worktrees/feat');
  fs.symlinkSync(program, join(box.folder('clients'), agent));
  const env = { PATH: `${box.path('clients')}:${box.env.PATH}` };
  async function begin(cwd: string, steps = []) {
    await run(box, { cwd, prompt: 'REMEMBER-ME', steps });
    return (await box.json(['sessions', '-C', app]))[0].id;
  }
  /** Gives the folder and the branch in which the session goes on, and what rootbound said. */
  async function resume(...words: string[]) {
    const command = 'echo "$(pwd -P) $(git branch --show-current)"';
    const through = [process.execPath, cli, 'resume', ...words, '--', ...headless];
    const turn = await run(box, { cwd: app, env, through, command, steps: [bash(command)] });
    assert.ok(turn.sent('REMEMBER-ME'), turn.stderr);
    return { place: turn.output ?? turn.calls[0].result, said: turn.stderr };
  }
  return { box, app, tree, begin, resume };
}

test('a session that went from main to a worktree is resumed there, also once that is moved or removed', async (t) => {
  const { box, app, tree, begin, resume } = await withWorktree(t);
  const stayed = await begin(app, [bash('touch a')]);
  const id = await begin(app, [bash('cd .worktrees/feat'), bash('git commit --allow-empty -m Work')]);
  assert.equal((await resume(stayed)).place, `${app} main`);
  assert.equal((await resume(id)).place, `${tree} feat`);
  const far = box.path('far');
  box.git(app, 'worktree', 'move', tree, far);
  assert.equal((await resume(id)).place, `${far} feat`);
  box.git(app, 'worktree', 'remove', far);
  assert.equal((await resume(id, '--worktree')).place, `${far} feat`);
  assert.equal((await box.json(['sessions', '-C', app])).length, 2);
});

test('a session that moves its own worktree follows it', async (t) => {
  const { box, app, tree, begin, resume } = await withWorktree(t);
  const far = box.path('far');
  const id = await begin(tree, [bash(`git worktree move . ${far}`)]);
  await runClaude(box, { cwd: app });
  const run = await runClaude(box, { cwd: far, args: ['--continue'] });
  assert.equal(run.sessionId, id);
  assert.equal((await resume(id)).place, `${far} feat`);
});

test("the client's own worktree is made again, in a folder that a cache has brought back", async (t) => {
  const { box, app, begin, resume } = await withWorktree(t);
  const id = await begin(app, [{ name: 'EnterWorktree', input: { name: 'w1' } }, bash('true')]);
  const tree = join(app, '.claude/worktrees/w1');
  box.git(app, 'worktree', 'remove', '--force', '--force', tree);
  const cache = box.write(join(tree, '.cache/x'), 'kept');
  assert.match((await runClaude(box, { cwd: app })).stdout, /1 session of removed worktrees came home/);
  assert.equal((await resume(id, '--worktree')).place, `${tree} worktree-w1`);
  assert.deepEqual([box.read(cache), box.git(tree, 'status', '--short')], ['kept', '?? .cache/']);
});

for (const agent of ['claude', 'pi', 'codex'] as const) {
  test(`resume offers to make a ${agent} session's worktree again, and --worktree does, if its branch is free`, async (t) => {
    const { box, app, tree, begin, resume } = await withWorktree(t, agent);
    // From a save point it would be made again whatever has become of its branch.
    box.write(join(box.config, 'rootbound/config.json'), '{ "saves": { "enabled": false } }');
    const id = await begin(tree);
    box.git(app, 'worktree', 'remove', tree);
    async function assertRefused(cause: RegExp) {
      const before = userFiles(box);
      const { status, stderr } = await box.rootbound(['resume', id, '--worktree'], { cwd: app });
      assert.deepEqual([status, userFiles(box)], [1, before]);
      assert.match(stderr, cause);
    }
    box.git(app, 'switch', 'feat');
    await assertRefused(/the branch feat is in use in/);
    box.git(app, 'switch', 'main');
    box.git(app, 'branch', '--delete', 'feat');
    await assertRefused(/the branch feat is gone/);
    box.git(app, 'branch', 'feat');

    const { place, said } = await resume(id);
    assert.equal(place, `${app} main`);
    assert.ok(said.includes(`resume ${id} --worktree`), said);
    const again = await resume(id, '--worktree');
    assert.equal(again.place, `${tree} feat`);
    const sessions = await box.json(['sessions', '-C', app]);
    assert.deepEqual(
      sessions.map(({ cwd }) => cwd),
      [tree],
    );
  });
}

for (const agent of ['pi', 'codex'] as const) {
  test(`a ${agent} session is taken to the worktree to which it was bound`, async (t) => {
    const { box, app, tree, begin, resume } = await withWorktree(t, agent);
    const id = await begin(app);
    await box.ok(['bind', tree, '--session', id], { cwd: app });
    assert.equal((await resume(id)).place, `${tree} feat`);
  });
}
