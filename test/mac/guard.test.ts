// On a volume that ignores case, the guards know a checkout by any spelling. The hooks run as they are installed.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { ignoresCase, macSandbox } from '../support/mac.ts';

async function prepare(t) {
  const box = await macSandbox(t);
  const main = box.repo('Code/App', { 'Src/a.txt': 'a\n' });
  const [own, other] = [box.worktree(main, 'Own'), box.worktree(main, 'Other')];
  box.write('Other/work.txt', 'not committed');
  await box.ok(['init', '-C', main]);
  const { PreToolUse } = JSON.parse(box.read('home/.claude/settings.json')).hooks;
  async function decision(tool_name: string, tool_input: object, cwd = own) {
    const ids = { session_id: randomUUID(), tool_use_id: randomUUID(), transcript_path: box.path('none') };
    const input = JSON.stringify({ ...ids, cwd, hook_event_name: 'PreToolUse', tool_name, tool_input });
    const [hook] = PreToolUse.find(({ matcher }) => new RegExp(`^(${matcher})$`).test(tool_name)).hooks;
    const words = hook.args ? [hook.command, ...hook.args] : ['sh', '-c', hook.command];
    const options = { cwd, input, env: { CLAUDE_PROJECT_DIR: cwd } };
    const { stdout } = await box.run(words[0], words.slice(1), options);
    return JSON.parse(stdout || '{}').hookSpecificOutput?.permissionDecision ?? 'none';
  }
  return { box, main, other, decision };
}

test('a command is judged alike in every spelling', ignoresCase, async (t) => {
  const { box, decision } = await prepare(t);
  const commands = [
    (name) => `rm -rf ../${name('Code')}`,
    (name) => `rm ${box.dir}/${name('Code/App/Src')}/a.txt`,
    (name) => `echo x > ../${name('Code/App/Src')}/new.txt`,
    (name) => `cd ../${name('Code/App')} && git reset --hard`,
    (name) => `git -C ../${name('Code/App')} commit -am x`,
    (name) => `rm ../${name('Code/App')}/Src/*.txt`,
    (name) => `mv ../${name('Code')} ../elsewhere`,
    (name) => `find ../${name('Code')} -name a.txt -delete`,
    (name) => `git worktree remove --force ../${name('Other')}`,
    (name) => `git worktree remove --force ${name('Other')}`,
    (name) => `git update-ref refs/heads/${name('Other')} HEAD`,
  ];
  const judged = async (command: string) => [command.toLowerCase(), await decision('Bash', { command })];
  const [asListed, inLowerCase] = [[], []];
  for (const command of commands) {
    asListed.push(await judged(command((name) => name)));
    inLowerCase.push(await judged(command((name) => name.toLowerCase())));
  }
  assert.deepEqual(
    asListed.filter(([, verdict]) => verdict === 'none'),
    [],
  );
  assert.deepEqual(inLowerCase, asListed);
});

test(
  "an edit is refused in main and let through in the session's worktree, in any spelling",
  ignoresCase,
  async (t) => {
    const { box, decision } = await prepare(t);
    const write = (path: string, cwd: string) =>
      decision('Write', { file_path: box.path(path), content: '' }, box.path(cwd));
    assert.deepEqual(
      [
        await write('code/app/src/a.txt', 'Own'),
        await write('Code/App/b', 'own'),
        await write('OWN/src/a.txt', 'own'),
      ],
      ['deny', 'deny', 'none'],
    );
  },
);

test("git's own care for a branch that is checked out holds in another case too", ignoresCase, async (t) => {
  const { decision } = await prepare(t);
  const verdicts = (branch: string) =>
    Promise.all(
      ['branch -D', 'branch --force', 'switch', 'checkout'].map((verb) =>
        decision('Bash', { command: `git ${verb} ${branch}` }),
      ),
    );
  assert.deepEqual(await verdicts('MAIN'), Array(4).fill('deny'));
  assert.deepEqual(await verdicts('main'), Array(4).fill('none'));
});
