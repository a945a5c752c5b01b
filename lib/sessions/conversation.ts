import type { ConversationReader } from '../agents/contract/conversation.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { agentNamed } from '../agents/index.ts';
import type { Root } from '../store/root.ts';

/** Undefined for an agent whose conversations cannot be read. */
export const readerOf = async ({ agent }: Pick<Session, 'agent'>): Promise<ConversationReader | undefined> =>
  agentNamed(agent).sessions.conversation?.();

/** A session, then its subagents and theirs. Some agents list those as sessions, so they are looked for in `among` too. */
export function withSubagents(
  root: Root,
  reader: ConversationReader | undefined,
  session: Session,
  among: Session[],
): Session[] {
  const family = new Set([session, ...(reader?.subagents?.(root, session) ?? [])]);
  for (const { agent, id } of family)
    for (const other of among) if (other.parent === id && other.agent === agent) family.add(other);
  return [...family];
}
