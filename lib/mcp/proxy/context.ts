import type { ProxiedCalls, ToolLists } from '../../admission/proxied-calls.ts';
import type { Root } from '../../store/root.ts';
import type { Questions } from './client-questions.ts';
import type { Conversation } from './conversation.ts';
import type { Fallback } from './fallback.ts';
import type { ServerCommand } from './launch.ts';
import type { Pool } from './pool.ts';

/** The parts of a running proxy that answering a request takes. */
export interface ProxyContext {
  root: Root;
  server: ServerCommand;
  workspace: string;
  /** False outside a repository, where every call goes to the one child. */
  isRouted: boolean;
  toolLists: ToolLists;
  pool: Pool;
  fallback: Fallback;
  conversation: Conversation;
  questions: Questions;
  admission: ProxiedCalls;
}
