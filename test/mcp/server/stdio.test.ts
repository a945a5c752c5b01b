import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../../support/sandbox.ts';
import { placesIn, serveStdio } from '../../support/serve.ts';

const toolNames = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

const message = (id: number, method: string, params = {}) =>
  `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;

test('only code_search is offered unless --tools names more, and nothing is written before a search', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const before = fingerprint(box.dir);
  const plain = await serveStdio(t, box, main, { args: [] });
  assert.deepEqual(await toolNames(plain), ['code_search']);
  await assert.rejects(plain.call('bash', { command: 'touch ran' }), /no tool named bash/);
  const more = await serveStdio(t, box, box.home, { args: ['--tools', 'bash, read'] });
  assert.deepEqual(await toolNames(more), ['code_search', 'read', 'bash']);
  assert.deepEqual(fingerprint(box.dir), before);
});

test('wrong usage exits 2 and names the cause', async (t) => {
  const box = createSandbox(t);
  for (const [args, cause] of [
    [['--tools', 'grep'], /names grep, but the tools are code_search, read, edit, bash/],
    [['--port', '4000'], /need --http/],
    [['--http', '--port', 'many'], /whole number/],
  ] as const) {
    const { status, stderr } = await box.rootbound(['serve', ...args]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test('it outlives a line that is no JSON, answers what was sent, and ends with its input', async (t) => {
  const box = createSandbox(t);
  const call = message(1, 'tools/call', { name: 'code_search', arguments: { query: 'main' } });
  const { status, stdout } = await box.rootbound(['serve'], {
    cwd: box.repo('app'),
    input: `nonsense\n${call}`,
  });
  assert.equal(status, 0);
  assert.deepEqual(placesIn(JSON.parse(stdout).result.content[0].text), ['README.md:1']);
});

test('a message past the limit ends the server with the cause', async (t) => {
  const box = createSandbox(t);
  const { stderr } = await box.rootbound(['serve'], { input: Buffer.alloc(129 * 2 ** 20, 'x') });
  assert.match(stderr, /larger than the limit of 128 MiB/);
});

test('wrong arguments are named, and null counts as left out', async (t) => {
  const box = createSandbox(t);
  const { ok, refused } = await serveStdio(t, box, box.repo('app'));
  assert.match(await refused('code_search', { pattern: 'main' }), /pattern[^]*query/);
  assert.match(await refused('code_search', { query: 'main', limit: 0 }), /limit/);
  assert.match(await refused('read', { path: 'a\0b' }), /NUL/);
  assert.match(await ok('code_search', { query: 'main', paths: null, repo_root: '' }), /README.md:1/);
});
