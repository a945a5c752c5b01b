import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesystemServer } from '../shipping/story.ts';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';

test('a wrapped shared server follows the caller after a move, and stops when it is unwrapped', async (t) => {
  const box = createSandbox(t);
  const mcpServers = { files: { command: '${SERVER}', args: ['.'] } };
  const app = box.repo('app', { 'README.md': 'from main', '.mcp.json': JSON.stringify({ mcpServers }) });
  box.worktree(app, 'app/feature');
  box.write('app/feature/README.md', 'from the worktree');
  await box.ok(['init'], { cwd: app });
  await box.ok(['wrap', 'files'], { cwd: app });
  await box.ok(['mv', 'app', 'moved']);

  const cwd = box.path('moved');
  const readAfterCd = async () => {
    const steps = [bash('cd feature'), { name: 'mcp__files__read_text_file', input: { path: 'README.md' } }];
    return (await runClaude(box, { cwd, steps, env: { SERVER: filesystemServer } })).calls[1].result;
  };
  assert.match(await readAfterCd(), /from the worktree/);
  await box.ok(['status', '--check'], { cwd });
  await box.ok(['unwrap', 'files'], { cwd });
  assert.match(await readAfterCd(), /from main/);
});
