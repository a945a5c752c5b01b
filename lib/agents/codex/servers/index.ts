import { join } from 'node:path';
import { serversInFiles } from '../../shared/servers/server-files.ts';
import type { ServersPart } from '../../contract/servers.ts';
import { codexHome } from '../sessions/store.ts';

export const servers: ServersPart = {
  ...serversInFiles({
    syntax: 'toml',
    key: 'mcp_servers',
    userFiles: (root) => [join(codexHome(root), 'config.toml')],
    projectNames: ['.codex/config.toml'],
    projectFolders: (upward) => upward,
    inherits: true,
  }),
  addCommand: 'codex mcp add',
  client: { structuredOnlyName: 'codex-mcp-client' },
};
