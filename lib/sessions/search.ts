// Finds the sessions in which some words were said. It keeps no index, and reads a session only as far as it must.
import type { Message } from '../agents/contract/conversation.ts';
import { agentNamed } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import type { Root } from '../store/root.ts';
import { describeError, unlessMissing } from '../system/refusal.ts';

/** The line that holds most of the words. `at` is where the first of them starts. */
export interface MatchingLine {
  role: Message['role'];
  text: string;
  at: number;
}

export type FoundSession = Session & { match?: MatchingLine };

export interface SessionQuery {
  words: string[];
  sinceMs?: number | undefined;
  branch?: string | undefined;
  limit?: number | undefined;
}

interface Word {
  folded: string;
  /** The part to look for in storage. Around spaces and signs, a client may store other text than was typed. */
  core: string;
}

type Messages = (holding: string) => Iterable<Message>;

/** Of a longer line, such as a pasted log, only this much around the match is kept. */
const MAX_LINE = 2000;

const fold = (text: string): string => text.normalize().toLowerCase().replaceAll('ς', 'σ');

const longest = (texts: string[]): string => texts.reduce((a, b) => (b.length > a.length ? b : a), '');

function parseWord(typed: string): Word {
  const letters = longest(typed.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []);
  return { folded: fold(typed), core: letters.length >= 3 ? letters : longest(typed.split(/\s+/)) };
}

function saysAll(messages: Messages, words: Word[]): boolean {
  const missing = new Set(words);
  for (const word of missing) {
    for (const { text } of messages(word.core)) {
      const folded = fold(text);
      for (const other of missing) if (folded.includes(other.folded)) missing.delete(other);
      if (!missing.has(word)) break;
    }
    if (missing.has(word)) return false;
  }
  return true;
}

function matchingLine(role: Message['role'], line: string, found: Word[]): MatchingLine {
  const text = line.normalize().trim();
  const at = Math.max(0, Math.min(...found.map(({ folded }) => fold(text).indexOf(folded))));
  const start = text.length > MAX_LINE ? Math.max(0, at - MAX_LINE / 10) : 0;
  // Copied through bytes, because a slice would keep the whole message in memory.
  return { role, text: Buffer.from(text.slice(start, start + MAX_LINE)).toString(), at: at - start };
}

/** Among the messages with the first word, the earliest line that has most of the words. */
function bestLine(messages: Messages, words: Word[]): MatchingLine | undefined {
  let best: MatchingLine | undefined;
  let most = 0;
  for (const { role, text } of messages(words[0]?.core ?? '')) {
    for (const line of text.split('\n')) {
      const folded = fold(line);
      const found = words.filter((word) => folded.includes(word.folded));
      if (found.length > most) [best, most] = [matchingLine(role, line, found), found.length];
      if (most === words.length) return best;
    }
  }
  return best;
}

async function matchIn(root: Root, session: Session, words: Word[]): Promise<MatchingLine | undefined> {
  const reader = await agentNamed(session.agent).sessions.conversation?.();
  const messages: Messages = (holding) => reader?.messages(root, session, { holding }) ?? [];
  return unlessMissing(() =>
    words.length === 1 || saysAll(messages, words) ? bestLine(messages, words) : undefined,
  );
}

/** The sessions that fit a query, in the order given. */
export async function searchSessions(
  root: Root,
  sessions: Session[],
  { words: typed, sinceMs = -Infinity, branch, limit = Infinity }: SessionQuery,
  warn: (text: string) => void,
): Promise<FoundSession[]> {
  const candidates = sessions.filter(
    (session) => session.modifiedMs >= sinceMs && (branch === undefined || session.branch === branch),
  );
  if (typed.length === 0) return candidates.slice(0, limit);
  // A long word is likely to be rare, and so to rule a session out in one pass.
  const words = typed.map(parseWord).sort((a, b) => b.core.length - a.core.length);
  const found: FoundSession[] = [];
  for (const session of candidates) {
    if (found.length >= limit) break;
    try {
      const match = await matchIn(root, session, words);
      if (match) found.push({ ...session, match });
    } catch (error) {
      warn(`Session ${session.id} was not searched: ${describeError(error)}`);
    }
  }
  return found;
}
