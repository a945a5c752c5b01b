import { join } from 'node:path';
import { isFolder } from '../../system/files.ts';
import type { Agent } from '../contract/agent.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';
import { codexHome } from './sessions/store.ts';

export const codex: Agent = {
  name: 'codex',
  client: {
    title: 'Codex',
    isInUse: (root) => isFolder(codexHome(root)),
    logins: (root) => ['auth.json', '.credentials.json'].map((name) => join(codexHome(root), name)),
    afterInstall: "Codex skips rootbound's hooks until you trust them, at its prompt or under /hooks.",
  },
  sessions,
  hooks,
  servers,
};
