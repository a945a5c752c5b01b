import type { Session } from '../agents/contract/sessions.ts';

/** The `counts` of a carry's JSON: all conversations, and those of each agent. */
export function countSessions(sessions: Pick<Session, 'agent' | 'auxiliary'>[]): Record<string, number> {
  const counts: Record<string, number> = { sessions: 0 };
  for (const { agent } of sessions.filter(({ auxiliary }) => !auxiliary))
    for (const key of ['sessions', agent]) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}
