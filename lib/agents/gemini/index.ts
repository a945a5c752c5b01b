import type { Agent } from '../agent.ts';
import { sessions } from './sessions/index.ts';

export const gemini: Agent = { name: 'gemini', sessions };
