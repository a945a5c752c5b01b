// A server that follows its callers by itself, through the library. `init` wraps it like any other.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { openRoot, sessionRoot } from 'rootbound';

const root = openRoot({ env: process.env });
const server = new McpServer({ name: 'library', version: '1' });
server.registerTool('plain', {}, async ({ _meta }) => {
  const { path, caller } = await sessionRoot(root, process.cwd(), { name: 'plain', _meta });
  return { content: [{ type: 'text', text: JSON.stringify({ path, caller }) }] };
});
await server.connect(new StdioServerTransport());
