// `why`, search and the clean-up, against transcripts that the real clients wrote.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { findProject } from '../../lib/checkout/project.ts';
import { projectSessions } from '../../lib/sessions/find.ts';
import { searchSessions } from '../../lib/sessions/search.ts';
import { bash, claudeEnv, claudeProgram, runClaude, subagent } from '../support/claude.ts';
import { runCodex, SUBAGENT_TASK } from '../support/codex.ts';
import { createGitBox } from '../support/commits.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { piProgram, runPi } from '../support/pi.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';
import { toolPackage, toolProgram } from '../support/tools.ts';
import { promptsBehind } from '../support/why.ts';

const box = createGitBox({ after });

const SOURCE =
  'function upload(file) {\n  return send(file);\n}\n\nfunction list() {\n  return everything();\n}\n';
const RETRY = 'for (const attempt of [1, 2, 3]) {\n    if (send(file)) return attempt;\n  }';

const why = async (app: string, target: string) =>
  (await promptsBehind(box, app, target)).map((prompt) => prompt.replace(' [[script:main]]', ''));

const found = async (app: string, ...words: string[]) =>
  (await searchSessions(box.root, projectSessions(box.root, findProject(app)), { words }, assert.fail)).map(
    ({ match }) => match.role,
  );

const read = (file_path: string) => ({ name: 'Read', input: { file_path } });
const write = (file_path: string, content: string) => ({ name: 'Write', input: { file_path, content } });
const edit = (file_path: string, old_string: string, new_string: string) => ({
  name: 'Edit',
  input: { file_path, old_string, new_string },
});

test('Claude Code: a line leads to the prompt that wrote it, not to "commit it"', async () => {
  const app = await box.hookedRepo({
    'a.js': SOURCE,
    '.claude/commands/ship.md': 'Expanded boilerplate: $ARGUMENTS',
  });
  const file = join(app, 'a.js');
  const { sessionId } = await runClaude(box, {
    cwd: app,
    prompt: 'Retry uploads, the "café" wifi drops',
    steps: [
      read(file),
      edit(file, 'return send(file);', RETRY),
      edit(file, 'missing', 'const refusedByTheClient = true;'),
      'Thrice it is.',
    ],
  });
  const resumed = { cwd: app, args: ['--resume', sessionId] };
  await runClaude(box, {
    ...resumed,
    prompt: '/ship add paging',
    steps: [read(file), edit(file, 'everything()', 'page(1)'), write(join(app, 'new.js'), 'export {};\n')],
  });
  assert.deepEqual(await why(app, 'new.js:1'), ['/ship add paging']);
  await runClaude(box, {
    ...resumed,
    prompt: 'looks good, commit it',
    steps: [bash('git add -A; git commit -qm work')],
  });

  const { sessions } = await box.json(['why', 'a.js:4'], { cwd: app });
  assert.deepEqual(
    sessions.map(({ id, knownBy }) => [id, knownBy]),
    [[sessionId, ['content', 'link']]],
  );
  const prompts = ['Retry uploads, the "café" wifi drops', '/ship add paging'];
  assert.deepEqual(await why(app, 'a.js:4'), [prompts[0]]);
  assert.deepEqual(await why(app, 'a.js:8'), [prompts[1]]);
  assert.deepEqual(await why(app, 'HEAD'), prompts);
  assert.deepEqual(await why(app, 'a.js:5'), []);
  fs.appendFileSync(file, 'const refusedByTheClient = true;\n');
  assert.deepEqual(await why(app, 'a.js:10'), []);

  await box.sh(
    app,
    'git checkout -q .; git checkout -qb forge HEAD~; git checkout main -- .; git -c core.hooksPath=/dev/null commit -qm "Squashed (#1)"',
  );
  assert.deepEqual(box.linked(app), []);
  await box.ok(['mv', app, 'moved']);
  const moved = box.path('moved');
  assert.deepEqual(await why(moved, 'HEAD'), prompts);

  assert.deepEqual(await found(moved, '"CAFÉ"', 'paging'), ['user']);
  assert.deepEqual(await found(moved, '/ship add'), ['user']);
  assert.deepEqual(await found(moved, 'thrice'), ['agent']);
  for (const word of ['everything', 'boilerplate', 'system-reminder', 'command-args', 'Anthropic'])
    assert.deepEqual(await found(moved, word), [], word);
});

test("Claude Code: a subagent's lines lead to the user's prompt, and those that it only kept do not", async () => {
  const app = box.newRepo({ 'a.js': SOURCE, '.claude/commands/ship.md': 'Ship: $ARGUMENTS' });
  const [a, b] = [join(app, 'a.js'), box.write(join(app, 'b.js'), 'const writtenByHandFirst = 30;\n')];
  const run = await runClaude(box, {
    cwd: app,
    prompt: '/ship add paging',
    steps: [subagent('helper', { prompt: 'Delegated [[script:helper]]' })],
    scripts: {
      helper: [
        read(a),
        edit(a, 'everything', 'page'),
        read(b),
        write(b, 'const writtenByHandFirst = 30;\nconst size = 20;\n'),
      ],
    },
  });
  await box.sh(app, 'git add -A; git commit -qm "By hand"');
  const [session] = (await box.json(['why', 'a.js:6'], { cwd: app })).sessions;
  assert.deepEqual(
    [session.id, session.prompts, session.knownBy],
    [run.sessionId, ['/ship add paging [[script:main]]'], ['content']],
  );
  assert.deepEqual([await why(app, 'b.js:1'), await why(app, 'b.js:2')], [[], ['/ship add paging']]);
  assert.equal((await box.json(['sessions'], { cwd: app }))[0].title, '/ship add paging [[script:main]]');
});

test('Claude Code: a prompt that is typed while it works counts from then on', async (t) => {
  const app = box.newRepo();
  const say = (content: string) =>
    child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
  const isQueued = () =>
    projectSessions(box.root, findProject(app)).some(({ transcript }) =>
      fs.readFileSync(transcript, 'utf8').includes('Also add a licence'),
    );
  async function interject() {
    say('Also add a licence');
    await eventually(isQueued, 'the queued prompt');
    return bash('true');
  }
  const api = await startMessagesApi({ main: [interject, write(join(app, 'LICENCE'), 'Free for all\n')] });
  t.after(api.close);
  const args = [
    '-p',
    '--verbose',
    '--input-format',
    'stream-json',
    '--output-format',
    'stream-json',
    '--permission-mode',
    'manual',
    '--allowedTools',
    'Bash,Write',
  ];
  const { child, done } = box.start(claudeProgram, args, { cwd: app, env: claudeEnv(box, api.url) });
  say('Wait a moment [[script:main]]');
  await eventually(() => fs.existsSync(join(app, 'LICENCE')), 'the edit');
  child.stdin.end();
  await done;
  assert.deepEqual(await why(app, 'LICENCE:1'), ['Also add a licence']);
  assert.deepEqual(await found(app, 'licence'), ['user']);
});

test("Codex: patches by the tool, the shell, an MCP server and a subagent lead to the user's prompt", async () => {
  const app = box.newRepo({ 'a.js': SOURCE, 'AGENTS.md': 'Houserules apply.\n' });
  const patch = (body: string) => `*** Begin Patch\n${body}\n*** End Patch\n`;
  const shell = (cmd: string) => ({ name: 'exec_command', input: { cmd, login: false } });
  const server = [toolPackage('@modelcontextprotocol/server-filesystem/dist/index.js'), app];
  const run = await runCodex(box, {
    cwd: app,
    prompt: 'Add paging',
    sandbox: 'danger-full-access',
    args: [
      '-m',
      'gpt-5.5',
      '-c',
      `mcp_servers.files={ command = ${JSON.stringify(process.execPath)}, args = ${JSON.stringify(server)}, required = true }`,
    ],
    calls: [
      {
        name: 'apply_patch',
        input: patch('*** Update File: a.js\n@@\n-  return everything();\n+  return page(1);'),
      },
      {
        name: 'apply_patch',
        input: patch('*** Update File: a.js\n@@\n-missing\n+const refusedByTheClient = true;'),
      },
      shell(`apply_patch <<'EOF'\n${patch('*** Add File: b.js\n+export {};')}EOF`),
      {
        name: 'write_file',
        namespace: 'mcp__files',
        input: { path: join(app, 'c.js'), content: 'const served = 1;\n' },
      },
      { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: SUBAGENT_TASK } },
      shell('cat a.js'),
    ],
    waitsForSubagent: true,
    subagentCalls: [{ name: 'apply_patch', input: patch('*** Add File: d.js\n+const delegated = 1;') }],
  });
  fs.appendFileSync(join(app, 'a.js'), 'const refusedByTheClient = true;\n');
  await box.sh(app, 'git add -A; git commit -qm "By hand"');
  for (const target of ['a.js:6', 'b.js:1', 'c.js:1', 'd.js:1', 'HEAD'])
    assert.deepEqual(await why(app, target), ['Add paging'], `${target}\n${run.stderr}`);
  assert.deepEqual(await why(app, 'a.js:8'), []);
  assert.equal((await box.json(['why', 'd.js:1'], { cwd: app })).sessions[0].id, run.id);
  assert.deepEqual(await found(app, 'PAGING', 'done'), ['user']);
  for (const word of ['everything', 'Houserules', 'environment_context', 'subagent'])
    assert.deepEqual(await found(app, word), [], word);
  await box.ok(['cp', app, 'codex-copy']);
  assert.deepEqual(await why(box.path('codex-copy'), 'a.js:6'), ['Add paging']);
});

const PIS = {
  'pi 0.x': [process.execPath, piProgram],
  'pi 1.x': [toolProgram('node'), toolPackage('@earendil-works/pi-coding-agent/dist/bundle/cli.js')],
};

for (const [version, through] of Object.entries(PIS)) {
  test(`${version}: an edit and a rewrite lead to their prompt, and a line that it only kept does not`, async () => {
    const app = box.newRepo({ 'a.js': SOURCE });
    const skill = box.write(
      'skills/ship/SKILL.md',
      '---\nname: ship\ndescription: Ships\n---\nExpanded boilerplate\n',
    );
    box.write(join(app, 'b.js'), 'const writtenByHandFirst = 30;\n');
    await runPi(box, {
      cwd: app,
      prompt: '/skill:ship retry uploads',
      through,
      args: ['--skill', skill],
      calls: [
        { name: 'edit', input: { path: 'a.js', edits: [{ oldText: 'return send(file);', newText: RETRY }] } },
        { name: 'bash', input: { command: 'cat b.js' } },
        {
          name: 'write',
          input: { path: 'b.js', content: 'const writtenByHandFirst = 30;\nconst size = 20;\n' },
        },
      ],
    });
    for (const target of ['a.js:2', 'a.js:4', 'b.js:2'])
      assert.deepEqual(await why(app, target), ['/skill:ship retry uploads'], target);
    for (const target of ['a.js:5', 'b.js:1']) assert.deepEqual(await why(app, target), [], target);
    assert.deepEqual(await found(app, '/skill:ship', 'Uploads'), ['user']);
    for (const word of ['writtenByHandFirst', 'boilerplate'])
      assert.deepEqual(await found(app, word), [], word);
  });
}

test('Claude Code deletes a session that status warned of, and keeps it after init --keep-sessions', async (t) => {
  async function survives(keep: boolean) {
    const own = createSandbox(t);
    const app = own.folder('app');
    const [old, ancient] = [40, 4000].map((days) => {
      const { transcript } = claudeSession(own, app);
      const then = Date.now() / 1000 - days * 86_400;
      fs.utimesSync(transcript, then, then);
      return transcript;
    });
    if (keep) await own.ok(['init', '--keep-sessions']);
    else assert.match(await own.ok(['status', '-C', app]), /2 sessions will be deleted/);
    async function swept() {
      await eventually(() => fs.existsSync(join(own.config, '.last-cleanup')), 'the end of the clean-up');
      return 'done';
    }
    await runClaude(own, { cwd: app, steps: [swept] });
    assert.ok(!fs.existsSync(ancient));
    return fs.existsSync(old);
  }
  assert.deepEqual(await Promise.all([survives(false), survives(true)]), [false, true]);
});
