import { serversInFiles } from '../../shared/servers/server-files.ts';
import type { ServersPart } from '../../contract/servers.ts';
import { configFilesIn, userConfigFiles } from '../config.ts';

export const servers: ServersPart = {
  ...serversInFiles({
    syntax: 'json',
    key: 'mcp',
    variablesKey: 'environment',
    userFiles: userConfigFiles,
    projectNames: ['.opencode', '.'].flatMap(configFilesIn),
    projectFolders: (upward, name) => (name.startsWith('.opencode/') ? upward.toReversed() : upward),
  }),
  addCommand: 'opencode mcp add',
  client: {},
};
