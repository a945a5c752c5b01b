import type { Agent } from '../agent.ts';
import { sessions } from './sessions/index.ts';

export const claude: Agent = { name: 'claude', sessions };
