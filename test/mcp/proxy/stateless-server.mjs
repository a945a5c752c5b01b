// A server of protocol 2026-07-28, made with the SDK.
import fs from 'node:fs';
import { inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const answer = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

serveStdio(() => {
  const server = new McpServer({ name: 'stateless', version: '1' });
  const writer = { inputSchema: z.object({ path: z.string() }), annotations: { readOnlyHint: false } };
  server.registerTool('save', writer, ({ path }) => {
    fs.appendFileSync(path, 'saved');
    return answer({ cwd: process.cwd() });
  });
  server.registerTool('roots', { inputSchema: z.object({}) }, (_, { mcpReq: { inputResponses } }) =>
    inputResponses
      ? answer({ cwd: process.cwd(), roots: inputResponses.where.roots })
      : inputRequired({ inputRequests: { where: inputRequired.listRoots() } }),
  );
  return server;
});
