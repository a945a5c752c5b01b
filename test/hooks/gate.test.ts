import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { judgeCommand } from '../../lib/admission/command.ts';
import { admitToolEvent } from '../../lib/admission/tool-event.ts';
import { hookCodecs } from '../../lib/agents/hook-codecs.ts';
import { checkoutAt } from '../../lib/checkout/checkout.ts';
import { hookLauncherPath } from '../../lib/install/launchers.ts';
import { bindTo, endBinding } from '../../lib/routing/binding.ts';
import { recordCwd } from '../../lib/store/cwd-records.ts';
import { statePath } from '../../lib/store/root.ts';
import { seeded } from '../support/property.ts';
import { createSandbox, fingerprint, repository } from '../support/sandbox.ts';

const GATE = join(repository, 'dist/hooks/gate.sh');
const SHELLS = ['sh', 'bash'];

function project(t) {
  const box = createSandbox(t);
  const main = box.repo('my app', { 'src/a.txt': 'a\n', 'notes.md': 'n\n' });
  const [own, other] = [box.worktree(main, 'my app/.worktrees/wörk'), box.worktree(main, 'other')];
  box.worktree(main, join(own, 'inner'));
  box.repo(join(own, 'vendor'));
  fs.symlinkSync(join(main, 'src'), join(own, 'shared'));
  fs.symlinkSync(join(main, 'notes.md'), join(own, 'link.md'));
  fs.symlinkSync(own, box.path('alias'));
  fs.symlinkSync(main, join(own, 'up'));
  return { box, main, own, other };
}

const payloadOf = (cwd, input, caller = { sessionId: 's1' }) => ({
  session_id: caller.sessionId,
  cwd,
  agent_id: caller.agentId,
  // Keys of the same names lie further down too.
  effort: { cwd: '/', session_id: 'other' },
  hook_event_name: 'PreToolUse',
  tool_name: 'command' in input ? 'Bash' : 'Write',
  tool_input: input,
  tool_use_id: 'toolu_1',
});

/** Whether the gate ends the hook by itself. If not, the program behind it must get every byte. */
function passes(box, payload, shell = 'sh', env = {}) {
  const input = `${JSON.stringify(payload)}\n`;
  const script = payload.tool_name === 'Bash' ? 'pre-shell' : 'pre-tool-use';
  const { status, stdout, stderr } = spawnSync(shell, [GATE, script, 'cat'], {
    input,
    env: { ...box.env, LANG: 'C.UTF-8', ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 24,
  });
  assert.deepEqual([status, stderr], [0, '']);
  if (stdout !== '') assert.equal(stdout.trimEnd(), input.trimEnd());
  return stdout === '';
}

test('everyday calls start no Node', async (t) => {
  const { box, main, own } = project(t);
  const commands = [
    'ls src',
    'git log -1',
    'git --no-pager -C .. status',
    'cd src && grep -rnE "a|b > c" . 2>/dev/null | head -5; wc -l *.txt',
    "pytest -k 'not slow' 2>&1 | tail -20",
  ];
  box.write(
    join(main, '.rootbound.json'),
    '{\r\n  "once": { "commands": ["git push", "Bash(make deploy:*)"] }\r\n}',
  );
  for (const shell of SHELLS) {
    const caller = { sessionId: shell };
    const pass = (cwd, input) =>
      assert.ok(passes(box, payloadOf(cwd, input, caller), shell), JSON.stringify(input));
    recordCwd(box.root, caller, main);
    for (const command of [...commands, 'npm run build', 'git commit -am "Fix it"']) pass(main, { command });
    pass(main, { file_path: join(main, 'src/a.txt'), content: 'x' });
    recordCwd(box.root, caller, own);
    for (const command of commands) pass(own, { command });
    await bindTo(box.root, caller, checkoutAt(own));
    pass(own, { file_path: join(own, 'src/new/b.txt'), content: '語'.repeat(350_000) });
  }
});

test('what the gate leaves to Node arrives whole, wherever a character is cut', (t) => {
  const { box, main, own } = project(t);
  for (const shell of SHELLS) {
    for (const pad of ['', 'x', 'xx'])
      assert.ok(
        !passes(
          box,
          payloadOf(own, { file_path: join(main, 'f'), content: pad + '語%s\\'.repeat(99_999) }),
          shell,
        ),
      );
    assert.ok(!passes(box, payloadOf(own, { command: `echo '${'é\\n %d "'.repeat(9000)}'` }), shell));
  }
});

test('the gate passes nothing on which Node would object, take a slot or record anything', async (t) => {
  const { box, main, own, other } = project(t);
  const { root } = box;
  const tops = [main, own, other, box.path('alias'), join(own, 'inner'), join(own, 'vendor'), box.dir];
  const oneOf = (words) => fc.constantFrom(...words.split(' ').map((word) => word.replaceAll('_', ' ')));
  const name = oneOf(
    'src/a.txt new/b shared/a.txt link.md up/notes.md inner/x ../../notes.md ./x .git/HEAD a"b',
  );
  const path = fc.tuple(fc.constantFrom(own, own, ...tops), name).map((parts) => parts.join('/'));
  const quoted = fc
    .tuple(fc.oneof(name, path), fc.constantFrom("'", '"'))
    .map(([text, mark]) => mark + text + mark);
  const reader = oneOf('ls cat echo grep_x git_log git_diff git_status pytest make cd wc head');
  const program = oneOf(
    'rm touch tee sort_-o sed_-i_s/a/b/ git git_add git_reset_--hard git_stash git_push g"i"t_pu\'sh\' git_-C_../.._reset ' +
      'git_-C_up_log git_log_--output git_diff_--out"put" git_worktree_remove cargo_publish make_deploy sh xargs_rm env_rm ' +
      'time_rm if_rm x=1_rm /bin/rm "rm" r\\m python3_-c !_rm rootbound_bind_.. command_rm eval_rm npm_install',
  );
  const odd = oneOf(
    '> >> 2> 2>&1 >& 2>/dev/null >/dev/null $(rm_up/x) `rm_up/x` (rm_up/x) {_rm_up/x;_} # " \' \n * -1 push',
  );
  const word = fc.oneof({ arbitrary: fc.oneof(name, quoted), weight: 5 }, { arbitrary: odd, weight: 1 });
  const simple = fc
    .tuple(
      fc.oneof({ arbitrary: reader, weight: 2 }, { arbitrary: program, weight: 1 }),
      fc.array(word, { maxLength: 3 }),
    )
    .map((parts) => parts.flat().join(' '));
  const command = fc.oneof(
    simple,
    fc.tuple(simple, oneOf('; _&&_ | _||_ &'), simple).map((parts) => parts.join('')),
  );
  const config = fc.constantFrom(
    ...Array(5).fill(undefined),
    ...[['make deploy'], ['git'], ['Bash(git log:*)', 'cat'], [']', 'ls'], ["p'y'test"], ['/bin/wc']].map(
      (commands) => JSON.stringify({ editGuard: { allow: [] }, once: { commands } }, null, 1),
    ),
    '{"once":{"\\u0063ommands":["echo"]}}',
  );
  const configFiles = [
    statePath(root, 'config.json'),
    ...[main, own].map((top) => join(top, '.rootbound.json')),
  ];
  const situation = fc.record({
    input: fc.oneof(
      { arbitrary: command.map((text) => ({ command: text })), weight: 2 },
      { arbitrary: path.map((file) => ({ file_path: file, content: 'x' })), weight: 1 },
    ),
    cwd: fc.constantFrom(own, own, own, main, join(own, 'src'), join(own, 'shared'), ...tops),
    bound: fc.constantFrom(own, own, other, 'ended', 'never'),
    boundCaller: fc.constantFrom('self', 'self', 'self', 'parent'),
    isRecorded: fc.constantFrom(...Array(9).fill(true), false),
    agentId: fc.constantFrom(undefined, 'a1'),
    config,
    configFile: fc.constantFrom(...configFiles),
    shell: fc.constantFrom(...SHELLS),
  });

  let passed = 0;
  const property = fc.asyncProperty(situation, async (given) => {
    const { input, cwd, bound, agentId } = given;
    for (const left of [statePath(root), ...configFiles]) fs.rmSync(left, { recursive: true, force: true });
    const caller = { sessionId: 's1', agentId };
    const holder = given.boundCaller === 'self' ? caller : { sessionId: 's1' };
    recordCwd(root, caller, given.isRecorded ? cwd : '/elsewhere');
    if (bound === 'ended') await endBinding(root, holder, main);
    else if (bound !== 'never') await bindTo(root, holder, checkoutAt(bound), 'worktree');
    if (given.config) box.write(given.configFile, given.config);
    const payload = payloadOf(cwd, input, caller);
    if (!passes(box, payload, given.shell)) return;
    passed++;
    const before = fingerprint(statePath(root));
    recordCwd(root, caller, cwd);
    const { objection, selected } =
      'command' in input
        ? await judgeCommand(root, { ...input, cwd, folder: cwd, caller })
        : await admitToolEvent(root, hookCodecs[0].parse('pre-tool-use', payload, {}));
    assert.deepEqual([objection, selected], [undefined, undefined]);
    assert.deepEqual(fingerprint(statePath(root)), before);
  });
  const settings = seeded(1500);
  await fc.assert(property, settings);
  assert.ok(passed > settings.numRuns / 5, `only ${passed} passed the gate`);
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
