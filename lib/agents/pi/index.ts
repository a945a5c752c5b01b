import type { Agent } from '../agent.ts';
import { sessions } from './sessions/index.ts';

export const pi: Agent = { name: 'pi', sessions };
