import type { Agent } from '../contract/agent.ts';
import { hooks } from './hooks/index.ts';
import { sessions } from './sessions/index.ts';

export const pi: Agent = { name: 'pi', sessions, hooks };
