import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkoutAt } from '../../lib/checkout/checkout.ts';
import { bindTo } from '../../lib/guard/binding.ts';
import { hookLauncherPath } from '../../lib/install/launchers.ts';
import { recordCwd } from '../../lib/store/cwd-records.ts';
import { statePath } from '../../lib/store/root.ts';
import { createSandbox } from '../support/sandbox.ts';
import { GATE, gateProject, passes, payloadOf, SHELLS } from './gate-project.ts';

const READING = [
  'ls src',
  'git --no-pager -C .. status',
  'cd src && grep -rnE "a|b > c" . 2>/dev/null | head -5; wc -l *.txt',
  String.raw`grep -n "upload\|retry" src/a.txt | sort -r | uniq -c`,
  String.raw`rg -n 'func \w+\($' src`,
  "echo '--- log'\ngit log --oneline -5\nls src",
  'gh pr view 12 --json title,state',
  'git fetch origin && git branch -vv',
  "sed -n '1,80p' src/a.txt; find src -name '*.txt'",
];

const UNSEEN = [
  "pytest -k 'not slow' 2>&1 | tail -20",
  'go build ./... && go test ./src/ -run TestUpload -count=1',
  'cargo test -p app',
  'mise run test:unit',
  'gh api repos/me/app/pulls --jq .title',
  'npx tsc --noEmit',
];

/** A session in main, and one that is bound to the worktree in which it stands. */
async function sessionsIn(t) {
  const { box, main, own } = gateProject(t);
  box.folder(statePath(box.root, 'saves'));
  await bindTo(box.root, { sessionId: 'bound' }, checkoutAt(own));
  const sessions = Object.entries({ free: main, bound: own }).map(([sessionId, cwd]) => {
    recordCwd(box.root, { sessionId }, cwd);
    const ask = (input, shell?) => passes(box, payloadOf(cwd, input, { sessionId }), shell);
    return { sessionId, cwd, ask };
  });
  return { box, main, sessions };
}

test('everyday commands start no Node', async (t) => {
  const { box, main, sessions } = await sessionsIn(t);
  box.write(
    join(main, '.rootbound.json'),
    '{\r\n  "once": { "commands": ["git push", "Bash(make deploy:*)"] }\r\n}',
  );
  for (const shell of SHELLS)
    for (const { ask } of sessions)
      assert.deepEqual(
        [...READING, ...UNSEEN].filter((command) => !ask({ command }, shell)),
        [],
        shell.join(' '),
      );
});

test("an edit in the session's own checkout starts no Node, and is noted for the next save point", async (t) => {
  const { box, sessions } = await sessionsIn(t);
  for (const { sessionId, cwd, ask } of sessions) {
    const [made, edited] = [join(cwd, 'src/new/b.txt'), join(cwd, 'src/a.txt')];
    for (const shell of SHELLS) {
      assert.ok(ask({ file_path: made, content: '語'.repeat(350_000) }, shell));
      assert.ok(ask({ file_path: edited, old_string: 'a', new_string: 'b' }, shell));
    }
    const noted = box.read(statePath(box.root, 'saves', `changed-${sessionId}`));
    assert.equal(noted, `${made}\n${edited}\n`.repeat(SHELLS.length));
  }
});

test('after an edit, a program that could wipe it starts Node, and one that reads does not', async (t) => {
  const { sessions } = await sessionsIn(t);
  for (const { cwd, ask } of sessions) {
    assert.ok(ask({ file_path: join(cwd, 'new.txt'), content: 'x' }));
    assert.deepEqual(
      [...READING, ...UNSEEN].filter((command) => ask({ command })),
      READING,
    );
  }
});

test('in a worktree that it has only reached into, a session adds files without Node, and edits none', async (t) => {
  const { box, sessions } = await sessionsIn(t);
  const { sessionId, cwd, ask } = sessions[1];
  await bindTo(box.root, { sessionId }, checkoutAt(cwd), { inferred: true });
  assert.ok(ask({ file_path: join(cwd, 'new.txt'), content: 'x' }));
  assert.ok(!ask({ file_path: join(cwd, 'src/a.txt'), old_string: 'a', new_string: 'b' }));
});

test('a command that ends in another folder starts Node', async (t) => {
  const { sessions } = await sessionsIn(t);
  const commands = ['cd src', 'ls; cd src;', 'cd src && pwd', 'cd src && ls && pwd'];
  assert.deepEqual(
    commands.filter((command) => sessions[0].ask({ command })),
    commands.slice(-1),
  );
});

test('an edit that cannot be noted starts Node', async (t) => {
  const { box, sessions } = await sessionsIn(t);
  fs.rmSync(statePath(box.root, 'saves'), { recursive: true });
  const [{ cwd, ask }] = sessions;
  for (const shell of SHELLS) assert.ok(!ask({ file_path: join(cwd, 'new.txt'), content: 'x' }, shell));
});

test('a command of any length that writes in main starts Node', async (t) => {
  const { main, sessions } = await sessionsIn(t);
  for (const shell of SHELLS)
    for (const length of [1900, 1990, 2001, 4100, 70_000, 200_000]) {
      const command = `echo ${'x'.repeat(length)} && git -C ${main} reset --hard`;
      assert.ok(!sessions[1].ask({ command }, shell), `${shell[0]} at ${length}`);
    }
});

test('what the gate leaves to Node arrives whole, wherever a character is cut', (t) => {
  const { box, main, own } = gateProject(t);
  for (const shell of SHELLS) {
    for (const pad of ['', 'x', 'xx']) {
      const input = { file_path: join(main, 'f'), content: pad + '語%s\\'.repeat(99_999) };
      assert.ok(!passes(box, payloadOf(own, input), shell));
    }
    assert.ok(!passes(box, payloadOf(own, { command: `echo '${'é\\n %d "'.repeat(9000)}'` }), shell));
  }
});

test("after a command, Node starts only while one of that client's commands holds a slot", async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  await box.ok(['init'], { cwd });
  const env = { CLAUDE_PID: String(process.pid) };
  const hook = (script, id, more = {}) =>
    box.run(hookLauncherPath(box.root), [script, '--gate'], {
      cwd,
      env,
      input: JSON.stringify({ ...payloadOf(cwd, { command: `git push ${id}` }), tool_use_id: id, ...more }),
    });
  const startsNode = async (client = env) =>
    (await box.run(GATE, ['post-shell', 'echo', 'started'], { env: client })).stdout !== '';

  assert.equal(await startsNode(), false);
  await hook('pre-shell', 'one');
  await hook('pre-shell', 'two');
  assert.deepEqual([await startsNode(), await startsNode({ CLAUDE_PID: '1' })], [true, false]);
  await hook('post-shell', 'one', { hook_event_name: 'PostToolUse' });
  assert.equal(await startsNode(), true);
  await hook('post-shell', 'two', { hook_event_name: 'PostToolUse' });
  assert.equal(await startsNode(), false);
  assert.deepEqual(await box.json(['slots', '--unknown']), []);

  await hook('pre-shell', 'refused');
  await box.hook('stop', { session_id: 's1', cwd }, { env });
  assert.equal(await startsNode(), false);
});
