import { join } from 'node:path';
import { exists } from '../../system/files.ts';
import type { Agent } from '../contract/agent.ts';
import { configFolder, userConfigFiles } from './config.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';
import { dataFolder, opencodeDatabases } from './sessions/database.ts';

export const opencode: Agent = {
  name: 'opencode',
  client: {
    title: 'OpenCode',
    isInUse: (root) => [configFolder(root), dataFolder(root), ...userConfigFiles(root)].some(exists),
    logins: (root) => [
      ...['auth.json', 'mcp-auth.json'].map((name) => join(dataFolder(root), name)),
      ...opencodeDatabases(root),
    ],
  },
  sessions,
  hooks,
  servers,
};
