// Less usual ways to lose work. Nothing was saved before any of them, and each runs for real.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toolProgram } from '../support/tools.ts';
import { createProject, filesOf, SESSION, sessionIn } from './support.ts';

const WORK = `git branch -q other; echo mine >> a.txt; echo staged >> src/b.txt; git add src/b.txt; echo KEY=1 > .env
mkdir notes data; echo plan > notes/plan.md; echo rows > data/rows.csv; ln -s data/rows.csv link
git archive -o ../old.tar HEAD; mkdir ../empty; git worktree add -q --detach ../tree; echo KEY=2 > ../tree/.env`;

const COMMANDS = {
  bash: [
    'rm -rf *',
    'rm -rf ./* .[!.]*',
    'rm -rf "$PWD"/data/*',
    'for f in data/*.csv; do rm "$f"; done',
    'ls notes/* | xargs rm',
    'find data -type f -exec rm {} +',
    'find . -name "*.csv" -delete',
    'git switch -qf other',
    'git checkout -qf',
    'git read-tree -u --reset HEAD',
    'git checkout-index -af',
    'git diff | git apply -R',
    'git rm -qrf src',
    'git stash -qa; git stash clear',
    'git clean -fdXq',
    'rm -r "$(printenv NONE || echo data)"',
    'git -c alias.wipe="reset --hard" wipe',
    'git worktree remove ../tree',
    'tar xf ../old.tar',
    'truncate -s0 .env',
    'ln -sf a.txt .env',
    'echo other > link',
    'echo other | tee data/rows.csv',
    'mv notes data ../empty',
    'sed -i d a.txt',
    'bash -c "cd notes && rm plan.md"',
  ],
  zsh: [
    'rm **/*.csv',
    'rm -r notes(N) data(/)',
    'echo other >! data/rows.csv',
    'noglob git clean -fdxq',
    'ls *.no(N); rm -r data',
    'd=(notes data); rm -r $d',
  ],
};

for (const [name, commands] of Object.entries(COMMANDS)) {
  for (const command of commands) {
    test(`what ${command} destroys in ${name} was saved`, async (t) => {
      const { box, app, sh, saves } = createProject(t);
      sh(WORK);
      const states = () =>
        [app, box.path('tree')].flatMap((top) =>
          Object.entries(sh(`ls -d ${top} || true`) ? filesOf(top) : {}).map(([path, state]) => ({
            top,
            path,
            state,
          })),
        );
      const before = states().filter(
        ({ top, path }) => path !== '.gitignore' && (top === app || path === '.env'),
      );
      await sessionIn(box, app, SESSION, name === 'zsh' ? toolProgram('zsh') : name).run(command);
      const left = new Set(states().map((one) => JSON.stringify(one)));
      const lost = before.filter((one) => !left.has(JSON.stringify(one)));
      assert.notDeepEqual(lost, []);
      const [first] = (await saves()).toReversed();
      assert.deepEqual(
        lost.filter(({ top, path }) => first?.checkout !== top || !first.files.includes(path)),
        [],
      );
    });
  }
}

for (const command of [
  'for f (../app/notes/*) rm $f',
  'rm ${(f)"$(ls ../app/notes/*)"}',
  'f=@app/notes/plan.md; rm ${f:A}',
  '() { rm $1 } "@app/notes/plan.md"',
]) {
  test(`a checkout that ${command} names is saved, though it is not known what is deleted`, async (t) => {
    const { box, app, sh, restore, read } = createProject(t);
    sh('mkdir notes; echo plan > notes/plan.md');
    await sessionIn(box, box.worktree(app, 'tree'), SESSION, toolProgram('zsh')).run(
      command.replace('@app', app),
    );
    assert.equal(sh('ls notes'), '');
    await restore();
    assert.equal(read('notes/plan.md'), 'plan\n');
  });
}

const mcpCall = (cwd: string, tool: string, tool_input: object) => ({
  session_id: SESSION,
  cwd,
  hook_event_name: 'PreToolUse',
  tool_name: `mcp__files__${tool}`,
  tool_use_id: 'call1',
  tool_input,
});

for (const [tool, input, command, file] of [
  ['write_file', { path: '.env', content: '' }, ': > .env', '.env'],
  ['delete_directory', { path: 'data' }, 'rm -r data', 'data/rows.csv'],
  ['remove_file', { path: '.env' }, 'rm .env', '.env'],
  ['updateFile', { path: '.env', content: '' }, ': > .env', '.env'],
  ['fs_rm', { path: '.env' }, 'rm .env', '.env'],
  ['save_file', { path: '.env', content: '' }, ': > .env', '.env'],
  ['copy_file', { source: 'a.txt', destination: '.env' }, 'cp a.txt .env', '.env'],
  ['move_file', { source: 'a.txt', destination: '.env' }, 'mv a.txt .env', '.env'],
  ['git_reset', { repo_path: '.' }, 'git reset --hard', 'a.txt'],
] as const) {
  test(`what ${tool} of a server that is not wrapped destroys comes back`, async (t) => {
    const { box, app, sh, read, restore } = createProject(t);
    sh(WORK);
    const before = read(file);
    assert.deepEqual((await box.hook('pre-tool-use', mcpCall(app, tool, input))).reply, {});
    sh(command);
    await restore([file]);
    assert.equal(read(file), before);
  });
}

test('what one tool of such a server has written is saved before another runs a program', async (t) => {
  const { box, app, sh, read, restore } = createProject(t);
  await box.hook('pre-tool-use', mcpCall(app, 'write_file', { path: 'draft' }));
  sh('echo draft > draft');
  await box.hook('pre-tool-use', mcpCall(app, 'execute_command', { command: 'make fresh' }));
  sh('rm draft');
  await restore();
  assert.equal(read('draft'), 'draft\n');
});

test('an MCP tool that only reads is not saved for', async (t) => {
  const { box, app, sh, saves } = createProject(t);
  sh(WORK);
  await box.hook('pre-tool-use', mcpCall(app, 'git_status', { repo_path: '.' }));
  assert.deepEqual(await saves(), []);
});
