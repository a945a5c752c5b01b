import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, claudeCommand, claudeProgram, runClaude } from '../support/claude.ts';
import { cli, createSandbox, fingerprint } from '../support/sandbox.ts';
import { slugPath } from '../support/stores.ts';

const enter = { name: 'EnterWorktree', input: { name: 'w1' } };
const W1 = '.claude/worktrees/w1';

async function begin(box, cwd: string, steps = []) {
  const run = await runClaude(box, { cwd, prompt: 'REMEMBER-ME', steps });
  assert.equal(run.status, 0, run.stderr);
  return run.sessionId;
}

/** The old history goes to the model, and the next command runs in `folder`. */
async function assertContinues(box, cwd: string, folder: string, more = {}) {
  const run = await runClaude(box, { cwd, args: ['--continue'], steps: [bash('pwd -P')], ...more });
  assert.equal(run.status, 0, run.stderr);
  assert.ok(run.sent('REMEMBER-ME'), 'the old history was sent');
  assert.equal(run.calls[0].result, folder);
  return run;
}

function throughResume(box, ...words: string[]) {
  fs.symlinkSync(claudeProgram, join(box.folder('clients'), 'claude'));
  return {
    through: [process.execPath, cli, 'resume', ...words, '--'],
    args: [],
    env: { PATH: `${box.path('clients')}:${box.env.PATH}` },
  };
}

test('after mv the history, the memory and the local servers are there, with dots and accents in the names', async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('my.café_app'), box.path('néw 🚀/shop.v2')];
  await begin(box, app);
  await claudeCommand(box, ['mcp', 'add', 'mine', '--', 'true'], { cwd: app });
  box.write(slugPath(box, app, 'memory/MEMORY.md'), 'PREFERS-TABS\n');
  await box.ok(['mv', app, shop]);
  await assertContinues(box, shop, shop);
  assert.match((await claudeCommand(box, ['mcp', 'get', 'mine'], { cwd: shop })).stdout, /Command: true/);
  assert.ok((await runClaude(box, { cwd: shop })).sent('PREFERS-TABS'));
});

test('a path too long for a slug, moved twice', async (t) => {
  const box = createSandbox(t);
  const [first, second] = ['a', 'b'].map((name) => box.path('long'.repeat(50), name));
  await begin(box, box.repo('app'));
  await box.ok(['mv', 'app', first]);
  await assertContinues(box, first, first);
  await box.ok(['mv', first, second]);
  await assertContinues(box, second, second);
});

test('after a plain mv, session start says so once, and its command restores a session inside its worktree', async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('app'), box.path('shop')];
  await box.ok(['init']);
  const id = await begin(box, app, [enter]);
  fs.renameSync(app, shop);
  const told = /was moved from \S+app\. To bring its sessions along, run: ([^"\\]+)/;
  const command = told.exec((await runClaude(box, { cwd: shop })).stdout)[1];
  assert.doesNotMatch((await runClaude(box, { cwd: shop })).stdout, told);
  assert.equal((await box.run('sh', ['-c', command])).status, 0);
  const steps = [bash('pwd -P'), { name: 'ExitWorktree', input: { action: 'keep' } }, bash('pwd -P')];
  const run = await assertContinues(box, shop, join(shop, W1), { args: ['--resume', id], steps });
  assert.equal(run.calls[2].result, shop, run.calls[1].result);
});

test('in a plain copy a prompt for the original is stopped, a new session is not, and the command mends it', async (t) => {
  const box = createSandbox(t);
  const [app, copy] = [box.repo('app'), box.path('copy')];
  await box.ok(['init']);
  const ids = [await begin(box, app), await begin(box, app, [enter])];
  await box.run('cp', ['-R', app, copy]);
  const stopped = [
    [/would append to/, { cwd: copy, args: ['--resume', ids[0]] }],
    [/would run in/, { cwd: copy, args: ['--resume', ids[1]] }],
    [/would commit into/, { cwd: join(copy, W1) }],
  ] as const;
  let command = '';
  for (const [harm, conversation] of stopped) {
    const run = await runClaude(box, {
      ...conversation,
      args: 'args' in conversation ? [...conversation.args] : [],
    });
    assert.equal(run.requests.length, 0);
    assert.match(run.stdout, harm);
    command = /and resume: ([^"\\]+)/.exec(run.stdout)[1];
  }
  assert.ok((await runClaude(box, { cwd: copy })).requests.length > 0);

  const original = () =>
    [app, slugPath(box, app), slugPath(box, join(app, W1))].map((folder) => fingerprint(folder));
  const before = original();
  assert.equal((await box.run('sh', ['-c', command])).status, 0);
  await assertContinues(box, copy, copy, { args: ['--resume', ids[0]] });
  const steps = [bash('pwd -P'), bash('git commit --allow-empty -m FromTheCopy')];
  await assertContinues(box, copy, join(copy, W1), { args: ['--resume', ids[1]], steps });
  assert.equal(box.git(copy, 'log', '-1', '--format=%s', 'worktree-w1'), 'FromTheCopy');
  assert.deepEqual(original(), before);
});

test('after cp the copy and the original each continue on their own', async (t) => {
  const box = createSandbox(t);
  const [app, copy] = [box.repo('app'), box.path('copy')];
  const id = await begin(box, app);
  await box.ok(['cp', app, copy]);
  const before = fingerprint(slugPath(box, app));
  assert.equal((await assertContinues(box, copy, copy, { prompt: 'ONLY-IN-COPY' })).sessionId, id);
  assert.deepEqual(fingerprint(slugPath(box, app)), before);
  assert.ok(!(await assertContinues(box, app, app)).sent('ONLY-IN-COPY'));
});

test("with no init, carry brings home the session of the client's removed worktree", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  await begin(box, app, [enter]);
  box.git(app, 'worktree', 'remove', '--force', '--force', W1);
  await box.ok(['carry', '--apply'], { cwd: app });
  await assertContinues(box, app, app);
});

test('the next session start brings home the session of a far worktree that was removed', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  await box.ok(['init']);
  const id = await begin(box, box.worktree(app, 'far/away'));
  box.git(app, 'worktree', 'remove', box.path('far/away'));
  assert.match((await runClaude(box, { cwd: app })).stdout, /1 session of removed worktrees came home/);
  assert.ok(fs.existsSync(slugPath(box, app, `${id}.jsonl`)));
  await assertContinues(box, app, app, { args: ['--resume', id] });
});

test('a parent of projects, a plain folder and a linked worktree each move with their sessions', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('code/app');
  for (const cwd of [box.folder('code/notes'), box.worktree(app, 'code/feature')]) await begin(box, cwd);
  await box.ok(['mv', 'code', 'src']);
  await box.ok(['mv', 'src/feature', 'feature']);
  for (const cwd of [box.path('src/notes'), box.path('feature')]) await assertContinues(box, cwd, cwd);
  assert.equal(box.git(box.path('feature'), 'rev-parse', '--git-common-dir'), box.path('src/app/.git'));
});

test('a config folder from a machine with another home is carried with --from', async (t) => {
  const [old, box] = [createSandbox(t), createSandbox(t)];
  await old.ok(['init']);
  await begin(old, old.repo('home/app'));
  await old.run('cp', ['-R', old.config, box.home]);
  old.remove();
  const app = box.repo('home/src/app');
  await runClaude(box, { cwd: box.folder('other') });
  assert.match(await box.ok(['carry'], { cwd: app }), new RegExp(`carry --from ${old.home}/app --apply`));
  await box.ok(['carry', '--from', `${old.home}/app`, '--apply'], { cwd: app });
  await assertContinues(box, app, app);
});

test('in a home that was copied whole, init and status lead each session to its own project, once', async (t) => {
  const box = createSandbox(t);
  const ids = {};
  for (const name of ['app', 'shop']) {
    const cwd = box.repo(`home/${name}`);
    await box.ok(['init'], { cwd });
    ids[name] = await begin(box, cwd);
  }
  const env = { HOME: box.path('laptop') };
  await box.run('cp', ['-a', box.home, env.HOME]);
  const before = fingerprint(box.home);
  for (const [name, id] of Object.entries(ids)) {
    const here = { cwd: join(env.HOME, name), env };
    await box.ok(['init'], here);
    for (let round = 0; round < 3; round++) {
      const problem = (await box.json(['status'], here)).findings.find(({ level }) => level === 'problem');
      if (problem) await box.run('sh', ['-c', problem.next], here);
    }
    await box.ok(['status', '--check'], here);
    assert.equal((await assertContinues(box, here.cwd, here.cwd, { env })).sessionId, id);
  }
  assert.equal((await box.json(['sessions', '--all'], { env })).length, 2);
  assert.deepEqual(fingerprint(box.home), before);
});

test('resume carries first, and starts the newest session in its hand-made worktree', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  await box.ok(['init']);
  await runClaude(box, { cwd: app });
  await begin(box, box.worktree(app, 'app/trees/feature'));
  fs.renameSync(app, box.path('shop'));
  await assertContinues(box, box.path('shop'), box.path('shop/trees/feature'), throughResume(box));
});

test("a live session is refused with its pid, and a killed one's leftover file is not in the way", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  let client, refusal, listed;
  const meanwhile = async () => {
    refusal = await box.rootbound(['mv', 'app', 'shop']);
    listed = await box.json(['sessions'], { cwd: app });
    client.kill('SIGKILL');
    return 'done';
  };
  await runClaude(box, {
    cwd: app,
    prompt: 'REMEMBER-ME',
    steps: [bash('sleep 0.3'), meanwhile],
    onStart: (child) => (client = child),
  });
  assert.equal(refusal.status, 1);
  assert.match(refusal.stderr, new RegExp(`is live in ${app}, as pid ${client.pid}`));
  assert.equal(listed[0].live, true);
  assert.ok(fs.existsSync(join(box.config, 'sessions', `${client.pid}.json`)));
  await box.ok(['mv', 'app', 'shop']);
  await assertContinues(box, box.path('shop'), box.path('shop'));
});
