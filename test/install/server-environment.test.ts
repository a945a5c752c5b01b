// The client gives the variables of a server's entry to the proxy, but they are meant for the server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesystemServer } from '../shipping/story.ts';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';

/** What a call from a worktree reads, through a server that first notes one of its variables. */
async function readWith(box, name: string, value: string) {
  const cwd = box.repo('app', { 'README.md': 'from main', '.gitignore': 'feature\n' });
  box.write(`${box.worktree(cwd, 'app/feature')}/README.md`, 'from the worktree');
  const script = `printenv ${name} > "$1"; unset NODE_OPTIONS; exec "$0" .`;
  const args = ['-c', script, filesystemServer, box.path('seen')];
  const files = { command: 'sh', args, env: { [name]: value } };
  box.write('home/.claude.json', JSON.stringify({ mcpServers: { files } }));
  await box.ok(['init'], { cwd });
  const steps = [bash('cd feature'), { name: 'mcp__files__read_text_file', input: { path: 'README.md' } }];
  const { calls } = await runClaude(box, { cwd, steps });
  assert.match(calls[1].result, /from the worktree/);
  return box.read('seen').trim();
}

test("a server gets NODE_OPTIONS that rootbound's own Node would not start with", async (t) => {
  const options = '--option-of-a-newer-node';
  assert.equal(await readWith(createSandbox(t), 'NODE_OPTIONS', options), options);
});

for (const name of ['HOME', 'CLAUDE_CONFIG_DIR']) {
  test(`a server with a ${name} of its own still follows the caller`, async (t) => {
    const box = createSandbox(t);
    const folder = box.folder('second account');
    assert.equal(await readWith(box, name, folder), folder);
  });
}
