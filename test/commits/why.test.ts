import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { slugFolder } from '../../lib/agents/claude/sessions/slug.ts';
import { commitFile, createGitBox } from '../support/commits.ts';

const box = createGitBox({ after });
const sessionsOf = async (cwd: string, target: string) => (await box.json(['why', target], { cwd })).sessions;

test('a commit and a line lead to the prompt of their time, also after a rebase', async () => {
  const app = await box.hookedRepo();
  const { id, env, transcript, ask } = box.session(app, 'Write a');
  await box.sh(app, `mkdir src; ${commitFile('src/a')}`, env);
  ask('Extend it\n\u001b[31min red');
  await box.sh(app, 'echo more >>src/a; git commit -qam more', env);
  ask('Something later');
  await box.sh(app, 'GIT_COMMITTER_DATE=2040-01-01T00:00:00 git rebase -qf HEAD~2');
  const [{ resume, show, ...found }] = await sessionsOf(join(app, 'src'), 'a:1');
  assert.deepEqual(found, {
    id,
    agent: 'claude',
    prompts: ['Write a'],
    transcript,
    knownBy: ['link'],
    tie: false,
  });
  assert.ok(show.endsWith(`show ${id} --from 1 -C '${app}'`), show);
  assert.ok(resume.endsWith(`resume ${id} -C '${app}'`), resume);
  assert.equal(
    await box.ok(['why', 'HEAD'], { cwd: app }),
    `commit      ${box.git(app, 'rev-parse', '--short=12', 'HEAD')} more

session     ${id} (claude)
known by    a link alone, so this is the last prompt before the commit
prompt      Extend it
            \\u001b[31min red
transcript  ${transcript}
show        ${show.replace('--from 1', '--from 2')}
resume      ${resume}
`,
  );
  await box.sh(app, 'git reset -q --soft HEAD~2; git commit -qm both');
  assert.equal((await sessionsOf(box.dir, `${app}/src/a:2`))[0].prompts.length, 2);
});

test('the transcript is found where a move, a copy or a removed worktree has left it', async () => {
  const app = await box.hookedRepo();
  const side = box.worktree(app, 'why-side');
  const { id, env } = box.session(side, 'Write a');
  await box.sh(side, commitFile('a'), env);
  await box.sh(app, `git merge -q why-side; git worktree remove ${side}`);
  const [moved, copy] = [box.path('moved'), box.path('copy')];
  const expectIn = async (project: string) => {
    const [{ transcript, prompts }] = await sessionsOf(project, 'HEAD');
    assert.deepEqual(
      [transcript, prompts],
      [join(slugFolder(box.root, project), `${id}.jsonl`), ['Write a']],
    );
  };
  await box.ok(['carry', '--apply'], { cwd: app });
  await expectIn(app);
  await box.ok(['mv', app, moved]);
  await box.ok(['cp', moved, copy]);
  await expectIn(moved);
  await expectIn(copy);
});

test("a forge's squash is explained by its trailer, and a lost transcript is said to be lost", async () => {
  const app = box.newRepo();
  const { id, transcript } = box.session(app, 'Write a');
  box.git(
    app,
    'commit',
    '--allow-empty',
    '-m',
    `Feature (#1)\n\n* One\n\nSession: ${id}\n\n* Two\n\nSession: ${id}\n\nMore`,
  );
  assert.deepEqual(
    (await sessionsOf(app, ':/Feature')).map(({ prompts }) => prompts),
    [['Write a']],
  );
  fs.rmSync(transcript);
  assert.deepEqual(await sessionsOf(app, 'HEAD'), [
    {
      id,
      agent: null,
      prompts: [],
      transcript: null,
      show: null,
      resume: null,
      knownBy: ['link'],
      tie: false,
    },
  ]);
  assert.match(
    await box.ok(['why', 'HEAD'], { cwd: app }),
    /probably cleaned up[^]*after 30 days[^]*init --keep-sessions/,
  );
  assert.match(await box.ok(['why', 'HEAD~'], { cwd: app }), /No session is linked/);
});

test('a target that leads nowhere is refused with its cause', async () => {
  const app = box.newRepo();
  fs.appendFileSync(join(app, 'README.md'), 'new\n');
  const causes = {
    '1234567': /1234567 names no commit/,
    'README.md': /For a file, add a line: README\.md:1/,
    'README.md:0': /counted from 1/,
    '.:1': /is not a regular file/,
    'README.md:9': /has only 2 lines/,
    'gone:1': /gone does not exist/,
  };
  for (const [target, cause] of Object.entries(causes)) {
    const { status, stderr } = await box.rootbound(['why', target], { cwd: app });
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
});
