import { join } from 'node:path';
import { isFolder } from '../../system/files.ts';
import type { Agent } from '../contract/agent.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';
import { piFolder, piStore } from './sessions/store.ts';

export const pi: Agent = {
  name: 'pi',
  client: {
    title: 'pi',
    isInUse: (root) => isFolder(piFolder(root)) || isFolder(piStore(root).folder),
    logins: (root) => ['auth.json', 'oauth.json', 'mcp-auth.json'].map((name) => join(piFolder(root), name)),
  },
  sessions,
  hooks,
  servers,
};
