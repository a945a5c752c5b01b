// This stands apart from the list of agents, whose loading would cost every commit half a Node start.
import type { Root } from '../store/root.ts';
import { presentClaudeSession } from './claude/sessions/present.ts';

const FINDERS = new Map([['claude', presentClaudeSession]]);

/** The session that this process now works for, where the agent's `sessionVariable` may name an earlier one. */
export const presentSession = (root: Root, agent: string): string | undefined => FINDERS.get(agent)?.(root);
