import type { Agent } from '../contract/agent.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';

export const claude: Agent = {
  name: 'claude',
  client: { title: 'Claude Code', isInUse: () => true },
  sessions,
  hooks,
  servers,
};
