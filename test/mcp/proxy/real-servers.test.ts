import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { FILESYSTEM_SERVER } from '../../demo/story.ts';
import { recordedCall } from '../../routing/calls.ts';
import { cli } from '../../support/sandbox.ts';
import { toolPackage } from '../../support/tools.ts';
import { connect, project, textOf } from './connect.ts';

for (const [name, folders] of [
  ['another client', ['.']],
  ['claude-code', []],
] as const) {
  const how = folders.length > 0 ? 'its arguments' : 'roots alone';
  test(`the SDK's validating client, as ${name}, accepts server-filesystem, which goes by ${how}`, async (t) => {
    const { box, main, inner } = project(t);
    const client = new Client({ name, version: '1' }, { capabilities: { roots: {} } });
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(main).href }] }));
    const args = [cli, 'mcp', '--', process.execPath, FILESYSTEM_SERVER, ...folders];
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args,
        cwd: main,
        env: box.env,
        stderr: 'ignore',
      }),
    );
    t.after(() => client.close());
    await client.listTools();
    const input = { path: 'src/a.txt', content: 'new' };
    const result = await client.callTool(
      recordedCall(box, inner, input, { name: 'write_file', client: process.pid }),
    );
    assert.match(textOf(result), new RegExp(`repo_root: ${inner}$`));
    assert.deepEqual(
      [inner, main].map((top) => box.read(join(top, 'src/a.txt'))),
      ['new', 'a\n'],
    );
  });
}

test('server-memory, started by npx, gives a worktree the answers that it gives without the proxy', async (t) => {
  const [direct, proxied] = await Promise.all(
    [true, false].map(async (isDirect) => {
      const { box, main, inner } = project(t);
      // Only the workspace has it installed, as is usual.
      fs.symlinkSync(toolPackage(''), join(main, 'node_modules'));
      const env = { MEMORY_FILE_PATH: box.path('memory.jsonl'), npm_config_offline: 'true' };
      const client = await connect(box, main, {
        server: ['npx', '--no', 'mcp-server-memory'],
        env,
        direct: isDirect,
      });
      const create = (cwd: string, name: string) =>
        client.call(
          cwd,
          { entities: [{ name, entityType: 'note', observations: [] }] },
          { name: 'create_entities' },
        );
      const results = [
        await create(main, 'a'),
        await create(inner, 'b'),
        await client.call(inner, {}, { name: 'read_graph' }),
      ];
      return results.map(({ content }) => content[0].text);
    }),
  );
  assert.deepEqual(proxied, direct);
  assert.equal(JSON.parse(direct[2]).entities.length, 2);
});
