import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ignoresCase, macSandbox } from '../support/mac.ts';

test('on a volume that ignores case', ignoresCase, async (t) => {
  const box = await macSandbox(t);
  const main = box.repo('Code/App', { 'src/a.txt': 'a\n' });
  const [own, other] = ['Own', 'Trees/Other'].map((name) => box.worktree(main, name));
  box.write(`${other}/unsaved`, '');
  async function decide(script: string, tool_name: string, tool_input: object, cwd = own) {
    const { reply } = await box.hook(script, { session_id: 's1', cwd, tool_name, tool_input });
    return reply.hookSpecificOutput?.permissionDecision ?? reply.systemMessage;
  }
  for (const [command, decision] of [
    ['rm -rf ../code', 'deny'],
    ['rm -rf ../CODE/app/.GIT', 'deny'],
    ['mv ../trees ../away', 'deny'],
    ['echo x > ../code/app/.git/head', 'deny'],
    ['git -C ../code/APP reset --hard', 'deny'],
    ['git --git-dir=../code/app/.git reset HEAD~', 'deny'],
    ['git worktree remove --force ../trees/other', 'deny'],
    ['git worktree remove --force OTHER', 'deny'],
    ['echo {} > .ROOTBOUND.json', 'ask'],
    ['rm ../own/SRC/a.txt', undefined],
  ])
    await t.test(command, async () => assert.equal(await decide('pre-shell', 'Bash', { command }), decision));
  await t.test('an edit of main is refused, however the folders are spelled', async () => {
    const edit = { file_path: box.path('code/app/src/a.txt') };
    assert.equal(await decide('pre-tool-use', 'Write', edit, box.path('OWN')), 'deny');
  });
});
