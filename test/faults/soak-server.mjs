// `where` answers with its cwd. `pay` leaves a line in the log, which must never be there twice.
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object' };
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'soak', version: '1' },
  }),
  'tools/list': () => ({
    tools: [
      { name: 'where', inputSchema, annotations: { readOnlyHint: true } },
      { name: 'pay', inputSchema, annotations: { readOnlyHint: false } },
    ],
  }),
  'tools/call'({ name, arguments: { bill, die } }) {
    if (name === 'pay') fs.appendFileSync(process.argv[2], `${bill}\n`);
    if (die) process.kill(process.pid, 'SIGKILL');
    return { content: [{ type: 'text', text: process.cwd() }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: METHODS[method]?.(params) ?? {} }));
}
