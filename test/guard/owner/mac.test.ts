// The owner's rules through the built hooks, under what differs on macOS.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { ignoresCase, macSandbox, withoutProc } from '../../support/mac.ts';
import { runningSession } from '../../support/running.ts';
import { createSandbox, type Sandbox } from '../../support/sandbox.ts';

async function atWork(box: Sandbox, options = {}) {
  const main = box.repo('App', { '.gitignore': 'Trees\nnode_modules\n', 'Src/a.txt': 'a\n', 'b.md': 'b\n' });
  const tree = box.worktree(main, join(main, 'Trees/Fix'));
  const [inTree, inMain] = [await runningSession(box, tree), await runningSession(box, main)];
  inTree.wrote('Src/New.txt', 'new\n');
  inMain.edited('Src/a.txt', 'a', 'their line');
  async function judge(command: string, cwd = main) {
    const payload = { hook_event_name: 'PreToolUse', session_id: randomUUID(), cwd, tool_name: 'Bash' };
    const { reply } = await box.hook('pre-shell', { ...payload, tool_input: { command } }, options);
    assert.doesNotMatch(reply.systemMessage ?? '', /not (fully )?guarded/);
    const decision = reply.hookSpecificOutput?.permissionDecision;
    return decision && { decision };
  }
  return { main, tree, inTree, inMain, judge };
}

test('on a volume that ignores case', ignoresCase, async (t) => {
  const box = await macSandbox(t);
  const { main, tree, inMain, judge } = await atWork(box);
  await checkCommands(
    t,
    judge,
    'ask',
    [
      'rm -rf trees',
      'rm TREES/fix/src/new.TXT',
      'git worktree remove --force trees/fix',
      'git worktree remove --force FIX',
      'git -C trees/fix clean -fd',
      'cd ../app/src && git checkout .',
    ],
    ['rm -rf trees/other', 'echo x > trees/fix/src/added.txt', 'git -C trees/fix reset --hard'],
  );
  await t.test('an edit that was recorded in another case counts', async () => {
    inMain.edited('../app/b.md', 'b', 'their line');
    assert.equal((await judge('git restore b.md'))?.decision, 'ask');
  });
  await t.test('an install through a link in another case is refused', async () => {
    box.folder('App/node_modules');
    box.write(join(tree, 'package.json'), '{}');
    fs.symlinkSync(box.path('app/NODE_MODULES'), join(tree, 'node_modules'));
    assert.equal((await judge('npm ci', join(main, 'trees/fix')))?.decision, 'deny');
  });
});

test('without /proc', async (t) => {
  const box = createSandbox(t);
  const { main, inTree, judge } = await atWork(box, withoutProc);
  await checkCommands(t, judge, 'ask', ['rm -rf Trees', 'git reset --hard'], ['git restore b.md']);
  await t.test('a session that was killed is not running', async () => {
    await inTree.kill();
    const rows = await box.json(['worktrees'], { cwd: main, ...withoutProc });
    assert.deepEqual(
      rows.map(({ sessions }) => sessions[0].live),
      [true, false],
    );
  });
});

test('under zsh', async (t) => {
  const box = createSandbox(t);
  const { main } = await atWork(box);
  await checkCommands(
    t,
    (line: string) => actAs(box, randomUUID()).judge(main, line, { shell: '/bin/zsh' }),
    'ask',
    [
      'rm **/New.txt',
      "sed -i '' s/a/b/ Trees/**/*.txt",
      'echo x >! Trees/Fix/Src/New.txt',
      'ls *.md(N); git worktree remove -f Fix',
      'noglob git restore *.txt',
    ],
    [
      'rm **/*.log',
      "sed -i '' s/a/b/ **/*.md",
      'echo x >! Trees/Fix/Src/added.txt',
      "files='b.md Src/a.txt'; git restore $files",
      'noglob git restore *.md',
    ],
  );
});
