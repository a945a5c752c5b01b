// What every way of getting the package has to be good for: init, the proxy and a carry.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Sandbox } from '../support/sandbox.ts';
import { toolPackage } from '../support/tools.ts';

export const filesystemServer = toolPackage('.bin/mcp-server-filesystem');

const slugOf = (path: string) => path.replaceAll(/[^a-zA-Z0-9]/g, '-');

/** Records a call from `from` through the installed hook, and makes it to a server that is started in `cwd`. */
async function readFrom(box: Sandbox, [command, ...args]: string[], { cwd, from, env }) {
  const call = { name: 'read_text_file', arguments: { path: 'README.md' } };
  const hook = JSON.parse(box.read('home/.claude/settings.json')).hooks.PreToolUse[0].hooks[0].command;
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 'session',
    cwd: from,
    tool_name: `mcp__files__${call.name}`,
    tool_input: call.arguments,
    tool_use_id: 'toolu_1',
  });
  assert.equal((await box.run('sh', ['-c', hook], { input })).status, 0);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command, args, cwd, env: { ...box.env, ...env }, stderr: 'ignore' }),
  );
  try {
    return JSON.stringify(await client.callTool({ ...call, _meta: { 'claudecode/toolUseId': 'toolu_1' } }));
  } finally {
    await client.close();
  }
}

/** `words` start rootbound, as `npx TARBALL` does. */
export async function initProxyAndCarry(box: Sandbox, words: string[], env = {}) {
  const rootbound = async (cwd: string, ...args: string[]) => {
    const result = await box.run(words[0], [...words.slice(1), ...args], { cwd, env });
    assert.equal(result.status, 0, `${args.join(' ')}\n${result.stdout}${result.stderr}`);
    return result.stdout;
  };
  const app = box.repo('app');
  await rootbound(app, 'init');

  const feature = box.worktree(app, 'feature');
  box.write('feature/README.md', 'from the worktree');
  const proxy = [...words, 'mcp', '--', filesystemServer, '.'];
  assert.match(await readFrom(box, proxy, { cwd: app, from: feature, env }), /from the worktree/);

  const name = '11111111-1111-4111-8111-111111111111';
  const line = `${JSON.stringify({ type: 'user', sessionId: name, cwd: app, message: { content: 'hi' } })}\n`;
  const transcript = (project: string) => join(box.config, 'projects', slugOf(project), `${name}.jsonl`);
  box.write(transcript(app), line);
  assert.equal(JSON.parse(await rootbound(box.dir, 'mv', 'app', 'moved', '--json')).applied, true);
  assert.ok(box.read(transcript(box.path('moved'))).startsWith(line));
  assert.equal(fs.existsSync(transcript(app)), false);
}
