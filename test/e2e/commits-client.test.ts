import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, claudeEnv, claudeProgram, runClaude } from '../support/claude.ts';
import { commitFile, createGitBox, jsonLines } from '../support/commits.ts';
import { useTools } from '../support/hook-tools.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { eventually, fingerprint } from '../support/sandbox.ts';

for (const [name, script] of Object.entries({
  'a shell hook': 'printf "#!/bin/sh\\ntrue\\n" >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit',
  'a redirect': 'ln -s /usr/bin/true .git/hooks/pre-commit',
})) {
  test(`with ${name}, a sandboxed command can change nothing that git runs`, async (t) => {
    if (process.platform !== 'linux') return t.skip('The sandbox under test is bubblewrap.');
    const box = createGitBox(t);
    useTools(box, 'bwrap', 'socat');
    if ((await box.trySh(box.dir, 'bwrap --unshare-all --ro-bind / / true')).status !== 0) {
      return t.skip('bubblewrap cannot run here.');
    }
    const app = box.newRepo();
    await box.sh(app, script);
    box.write('home/.claude/settings.json', '{"sandbox":{"enabled":true,"allowUnsandboxedCommands":false}}');
    const before = fingerprint(join(app, '.git'));
    await box.ok(['init'], { cwd: app });
    const ours = Object.entries(fingerprint(join(app, '.git')))
      .filter(([file, digest]) => before[file] !== digest)
      .map(([file]) => `.git/${file}`);
    const run = await runClaude(box, {
      cwd: app,
      steps: [
        bash(`for file in ${ours.join(' ')}; do touch $file 2>/dev/null && echo $file; done; true`),
        bash(commitFile('a')),
      ],
    });
    assert.deepEqual(run.calls[0].result.split('\n'), [
      '.git/rootbound/git-hooks.json',
      '.git/rootbound/published.json',
    ]);
    assert.ok(ours.includes('.git/hooks/rootbound/git-hook'));
    assert.deepEqual(box.linked(app), [run.sessionId]);
  });
}

const COMMITTING_SERVER = `
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/call') require('child_process').execSync('git commit -q --allow-empty -m work');
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'git', version: '1' } },
    'tools/list': { tools: [{ name: 'commit', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'no' } }) }));
});`;

test("after /clear, a proxied server's commit is linked to the present session", async (t) => {
  const box = createGitBox(t);
  const mcpServers = {
    git: { command: process.execPath, args: [box.write('server.cjs', COMMITTING_SERVER)] },
  };
  const app = box.newRepo({
    '.mcp.json': JSON.stringify({ mcpServers }),
    '.rootbound.json': '{ "commits": { "trailer": true } }',
  });
  await box.ok(['init'], { cwd: app });
  await box.ok(['wrap', 'git'], { cwd: app });
  const api = await startMessagesApi({ main: [{ name: 'mcp__git__commit' }] });
  t.after(() => api.close());
  const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const { child, done, output } = box.start(
    claudeProgram,
    ['-p', ...streams, '--allowedTools', 'mcp__git__commit'],
    {
      cwd: app,
      env: claudeEnv(box, api.url),
    },
  );
  const results = () =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ type }) => type === 'result');
  for (const [index, content] of ['[[script:main]]', '/clear', '[[script:main]]'].entries()) {
    child.stdin.write(jsonLines({ type: 'user', message: { role: 'user', content } }));
    await eventually(() => results().length > index, `the end of ${content}`);
  }
  child.stdin.end();
  await done;
  const [first, , second] = results().map((result) => result.session_id);
  assert.notEqual(first, second);
  assert.deepEqual([box.linked(app, 'HEAD~'), box.linked(app)], [[first], [second]]);
  assert.equal(box.git(app, 'log', '-1', '--format=%b'), `Session: ${second}`);
});
