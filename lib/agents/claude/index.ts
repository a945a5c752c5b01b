import { join } from 'node:path';
import type { Agent } from '../contract/agent.ts';
import { removeApiKeys } from './api-keys.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';

export const claude: Agent = {
  name: 'claude',
  client: {
    title: 'Claude Code',
    isInUse: () => true,
    logins: (root) => [join(root.path, '.credentials.json')],
    removeKeys: removeApiKeys,
  },
  sessions,
  hooks,
  servers,
};
