import { serversInFiles } from '../../shared/servers/server-files.ts';
import type { ServersPart } from '../../contract/servers.ts';
import { userSettingsFile } from '../home.ts';

export const servers: ServersPart = {
  ...serversInFiles({
    syntax: 'json',
    key: 'mcpServers',
    userFiles: (root) => [userSettingsFile(root)],
    projectNames: ['.gemini/settings.json'],
    projectFolders: (upward) => upward.slice(0, 1),
  }),
  addCommand: 'gemini mcp add',
  client: {},
};
