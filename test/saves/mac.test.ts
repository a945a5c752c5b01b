// On a volume that ignores case. Only programs that the sandbox starts see it as a Mac's, so the hooks run as such.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test, type TestContext } from 'node:test';
import { ignoresCase, macSandbox } from '../support/mac.ts';
import { COMMITTED, createProject, SESSION, shell } from './support.ts';

async function onMac(t: TestContext) {
  const box = await macSandbox(t);
  const app = box.repo('App', COMMITTED);
  shell(box, app, 'mkdir Notes data; echo plan > Notes/Plan.md; echo rows > data/Rows.csv');
  async function run(command: string, cwd = app) {
    const call = {
      session_id: SESSION,
      cwd,
      tool_name: 'Bash',
      tool_use_id: 'call1',
      tool_input: { command },
    };
    await box.hook('pre-shell', { ...call, hook_event_name: 'PreToolUse' });
    shell(box, cwd, command);
    return (await box.hook('post-shell', { ...call, hook_event_name: 'PostToolUse', tool_response: {} }))
      .reply;
  }
  return { box, app, run };
}

test('what is deleted under another spelling comes back under its own', ignoresCase, async (t) => {
  const { box, app, run } = await onMac(t);
  const { systemMessage } = await run('rm -r NOTES DATA', box.path('app'));
  assert.match(systemMessage, /did not make: Notes\/Plan\.md, data\/Rows\.csv\./);
  await box.ok(['restore'], { cwd: box.path('APP') });
  assert.equal(shell(box, app, 'ls -d N*/* d*/*'), 'Notes/Plan.md\ndata/Rows.csv\n');
});

test('a file in an ignored folder is saved when it is named in another case', ignoresCase, async (t) => {
  const { box, app, run } = await onMac(t);
  await run('rm data/rows.CSV');
  await box.ok(['restore', 'data/Rows.csv'], { cwd: app });
  assert.equal(shell(box, app, 'ls data'), 'Rows.csv\n');
});

test('a file that is renamed to another case is not discarded', ignoresCase, async (t) => {
  const { box, app, run } = await onMac(t);
  assert.deepEqual(await run('mv Notes/Plan.md Notes/x && mv Notes/x Notes/PLAN.md'), {});
  assert.match(await box.ok(['restore'], { cwd: app }), /^Nothing to restore/);
});

test(
  'of two names that differ in case, the second is named and does not replace the first',
  ignoresCase,
  async (t) => {
    const volume = (await macSandbox(t)).path('out');
    const { box, app, agent, sh } = createProject(t);
    sh('echo upper > Notes; echo lower > notes');
    if (fs.readFileSync(`${app}/Notes`, 'utf8') !== 'upper\n')
      return t.skip('needs a volume that minds case too');
    await agent.run('rm Notes notes');
    const { stdout } = await box.rootbound(['restore', '--to', volume], { cwd: app });
    assert.match(stdout, /Left notes: another file is there/);
    assert.equal(box.read(`${volume}/Notes`), 'upper\n');
  },
);

test('a deleted file or folder can be asked for in another case', ignoresCase, async (t) => {
  const { box, app, run } = await onMac(t);
  for (const typed of ['notes/plan.md', 'NOTES']) {
    await run('rm -r Notes');
    await box.ok(['restore', typed], { cwd: app });
    assert.equal(shell(box, app, 'ls -d N*/*'), 'Notes/Plan.md\n');
  }
});

test('a removed worktree can be asked for in another case', ignoresCase, async (t) => {
  const { box, app, run } = await onMac(t);
  box.write(`${box.worktree(app, 'Topic')}/work.txt`, 'work');
  await run('git worktree remove --force ../Topic');
  await box.ok(['restore', '../topic'], { cwd: app });
  assert.equal(shell(box, box.dir, 'ls T*/w*'), 'Topic/work.txt\n');
});

test('where case counts, another case names no saved file', async (t) => {
  const { app, agent, sh, restore } = createProject(t);
  sh('echo plan > Plan.md');
  if (fs.existsSync(`${app}/plan.md`)) return t.skip('needs a volume that minds case');
  await agent.run('rm Plan.md');
  await assert.rejects(restore(['plan.md']), /No save point has/);
});

test('a branch that is deleted in another case is on record', ignoresCase, async (t) => {
  const { box, app, run } = await onMac(t);
  box.git(app, 'branch', 'Spare');
  await run('git branch -D SPARE');
  assert.match(JSON.stringify(await box.json(['saves'], { cwd: app })), /"name":"Spare"/);
});
