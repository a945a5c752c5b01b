import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, IN_BACKGROUND, isolatedSubagent, runClaude } from '../support/claude.ts';
import { createSandbox, eventually, repository } from '../support/sandbox.ts';

const PAY = `#!/bin/sh
echo "$*" >> "$HOME/paid"
case $1 in
  client) kill -9 $CLAUDE_PID ;;
  self) kill -9 $$ ;;
  slow) while [ -d "$HOME" ] && [ ! -e "$HOME/go" ]; do sleep 0.05; done ;;
esac`;

async function setUp(t) {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  box.write('bin/pay', PAY, 0o755);
  await box.ok(['init'], { cwd });
  // A change to the rules needs no second init.
  box.write('app/.rootbound.json', '{"once": {"commands": ["pay", "git push", "gh pr merge"]}}');
  const env = { PATH: `${box.path('bin')}:${box.env.PATH}` };
  const states = async () => (await box.json(['slots'])).map(({ callId, state }) => `${callId} ${state}`);
  return { box, states, talk: (more) => runClaude(box, { cwd, env, ...more }) };
}

const call = (id, command, more = {}) => ({ ...bash(command, more), id });

test('a repeated id is denied, but no first attempt, with two installs and two matching rules', async (t) => {
  const { box, states, talk } = await setUp(t);
  const twoRules = 'pay 1; git -C . push || gh pr merge';
  const steps = [call('a', twoRules), call('a', twoRules), call('b', twoRules)];
  const run = await talk({ steps, args: ['--plugin-dir', repository] });
  assert.equal(box.read('home/paid'), '1\n1\n');
  assert.ok(run.sent('UNKNOWN: this call already consumed') || run.stdout.includes('UNKNOWN: this call'));
  assert.deepEqual(await states(), ['a acknowledged', 'b acknowledged']);
});

test('after the client dies, the resumed session is told, and its retry is held until settled', async (t) => {
  const { box, states, talk } = await setUp(t);
  await talk({ steps: [call('a', 'pay client')] });
  const steps = [call('a', 'pay client'), call('b', 'pay client', { description: 'Try again' })];
  const resumed = await talk({ steps, args: ['--continue'] });
  assert.match(resumed.calls[1].result, /UNKNOWN[^]*slots settle/);
  assert.equal(box.read('home/paid'), 'client\n');
  assert.deepEqual(await states(), ['a consumed']);
  assert.ok(resumed.sent('1 call of this session is UNKNOWN'));
  await box.ok(['slots', 'settle', (await box.json(['slots']))[0].slot]);
  await talk({ steps: [call('c', 'pay client')] });
  assert.equal(box.read('home/paid'), 'client\nclient\n');
});

test('a refused call does not stay UNKNOWN, and does not hold its retry', async (t) => {
  const { box, states, talk } = await setUp(t);
  const twice = [bash('pay 1'), bash('pay 1')];
  const steps = [...twice, isolatedSubagent('helper')];
  const run = await talk({ steps, scripts: { helper: twice }, allowOnly: ['Agent'] });
  const refused = run.calls.filter(({ name }) => name === 'Bash');
  assert.deepEqual(
    refused.map(({ result }) => /approval|permission/i.test(result)),
    [true, true, true, true],
  );
  assert.deepEqual(await states(), []);
  const hook = { type: 'command', command: 'echo no >&2; exit 2' };
  box.write('app/.claude/settings.json', JSON.stringify({ hooks: { PreToolUse: [{ hooks: [hook] }] } }));
  assert.ok((await talk({ steps: [bash('pay 2')] })).calls[0].isError);
  assert.deepEqual(await states(), []);
});

test('a background call is acknowledged only when it ends, and a killed one never', async (t) => {
  const { box, states, talk } = await setUp(t);
  let early;
  const finish = async () => {
    early = await states();
    box.write('home/go', '');
    await eventually(async () => (await states()).includes('a acknowledged'), 'the task', 15_000).catch(
      () => {},
    );
    return 'done';
  };
  const background = call('a', 'pay slow', { run_in_background: true });
  const run = await talk({ steps: [background, call('b', 'pay slow'), call('c', 'pay self'), finish] });
  assert.match(run.calls[1].result, /still running/);
  assert.deepEqual(early, ['a consumed', 'c consumed']);
  assert.deepEqual(await states(), ['a acknowledged', 'c consumed']);
});

test('a plainly harmless command starts no Node, and one that needs no slot starts it once', async (t) => {
  const { box, talk } = await setUp(t);
  const probe = box.write(
    'probe.cjs',
    `require('fs').appendFileSync(process.env.HOME + '/started', process.argv[1] + '\\n')`,
  );
  const steps = [bash('ls src'), bash('git status'), bash('ls $FOLDER')];
  await talk({ steps, env: { NODE_OPTIONS: `--require ${probe}` } });
  assert.deepEqual(box.read('home/started').match(/\w+-shell/g), ['pre-shell']);
});

test("a subagent's background call is not acknowledged early either", async (t) => {
  const { box, states, talk } = await setUp(t);
  let early;
  const finish = async () => {
    early = await states();
    box.write('home/go', '');
    await eventually(async () => (await states()).includes('a acknowledged'), 'the task');
    return 'done';
  };
  const helper = [call('a', 'pay slow', { timeout: 200 }), call('b', 'pay slow'), finish];
  await talk({ steps: [isolatedSubagent('helper', IN_BACKGROUND)], scripts: { helper } });
  assert.deepEqual(early, ['a consumed']);
  assert.deepEqual(await states(), ['a acknowledged']);
});

test('a command that Monitor starts is acknowledged only when it has ended', async (t) => {
  const { box, states, talk } = await setUp(t);
  let early;
  const finish = async () => {
    early = await states();
    box.write('home/go', '');
    await eventually(async () => (await states()).join().includes('acknowledged'), 'the monitor');
    return 'done';
  };
  const input = { command: 'pay slow', description: 'Pay', timeout_ms: 60_000, persistent: false };
  const run = await talk({ steps: [{ name: 'Monitor', id: 'a', input }, call('b', 'pay slow'), finish] });
  assert.match(run.calls[1].result, /still running/);
  assert.deepEqual([early, await states()], [['a consumed'], ['a acknowledged']]);
});

test('a push that the client refuses in one of its own worktrees leaves no slot', async (t) => {
  const { box, states, talk } = await setUp(t);
  const push = bash(`git -C ${box.path('app')} push`);
  const run = await talk({ steps: [{ name: 'EnterWorktree', input: { name: 'feature' } }, push, push] });
  for (const { result } of run.calls.slice(1)) assert.match(result, /Refusing to run it/);
  assert.deepEqual(await states(), []);
});
