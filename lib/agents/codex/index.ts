import type { Agent } from '../agent.ts';
import { sessions } from './sessions/index.ts';

export const codex: Agent = { name: 'codex', sessions };
