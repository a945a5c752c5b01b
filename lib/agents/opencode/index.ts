import type { Agent } from '../contract/agent.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';

export const opencode: Agent = { name: 'opencode', sessions, hooks, servers };
