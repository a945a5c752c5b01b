import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { readCallRecords } from '../../../lib/store/call-records.ts';
import { connect, project } from './connect.ts';

test("a server built on the library knows a subagent's call behind the proxy as it does without", async (t) => {
  const { box, main, inner } = project(t);
  const server = [process.execPath, join(import.meta.dirname, 'library-server.mjs')];
  for (const direct of [true, false]) {
    const client = await connect(box, main, { server, direct });
    assert.deepEqual(await client.where(inner, {}, { agentId: 'a1' }), {
      path: inner,
      caller: { sessionId: 's1', agentId: 'a1' },
    });
  }
});

test('the record that is handed on to a server is gone once that has answered', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  await proxy.where(inner, {}, { id: 'toolu_1' });
  assert.deepEqual(readCallRecords(box.root, 'toolu_1'), []);
});
