import { join } from 'node:path';
import type { ServersPart } from '../../contract/servers.ts';
import { serversInFiles } from '../../shared/servers/server-files.ts';
import { piFolder } from '../sessions/store.ts';

export const servers: ServersPart = {
  ...serversInFiles({
    syntax: 'json',
    key: 'mcpServers',
    userFiles: (root) => [join(piFolder(root), 'mcp.json')],
    projectNames: ['.pi/mcp.json'],
    projectFolders: (upward) => upward.slice(0, 1),
  }),
  addCommand: 'pi mcp add',
  client: {},
};
