import { serversInFiles } from '../../server-files.ts';
import type { ServersPart } from '../../servers.ts';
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
