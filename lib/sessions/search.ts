// Finds the sessions in which some words were said. It keeps no index, and reads a session only as far as it must.
import { isPrompt, type Message } from '../agents/contract/conversation.ts';
import type { Session } from '../agents/contract/sessions.ts';
import type { Root } from '../store/root.ts';
import { describeError, unlessMissing } from '../system/refusal.ts';
import { plural } from '../system/text.ts';
import { readerOf } from './conversation.ts';

/** The line that holds most of the words. `at` is where the first of them starts. */
export interface MatchingLine {
  role: Message['role'];
  text: string;
  at: number;
}

export type FoundSession = Session & { match?: MatchingLine };

interface SessionQuery {
  words: string[];
  sinceMs?: number | undefined;
  branch?: string | undefined;
  limit?: number | undefined;
  /** A further test, for those that pass the others. */
  accepts?: ((session: Session) => Promise<boolean>) | undefined;
}

interface Word {
  typed: string;
  folded: string;
  /** The part to look for in storage. Around spaces and signs, a client may store other text than was typed. */
  core: string;
}

type Messages = (holding: string) => Iterable<Pick<Message, 'role' | 'text'>>;

/** Of a longer line, such as a pasted log, only this much around the match is kept. */
const MAX_LINE = 2000;

/** A shorter start of an id is too often a word, or a number. */
const SHORTEST_ID = 4;

export const startsId = (word: string, id: string): boolean =>
  word.length >= SHORTEST_ID && (id.startsWith(word) || id.startsWith(word.toLowerCase()));

/** One note, however many sessions have such lines. */
export function describeUnreadable(counts: [Session, number][]): string {
  const lines = counts.reduce((sum, [, count]) => sum + count, 0);
  const places = counts.slice(0, 3).map(([{ transcript }]) => transcript);
  const more = counts.length > places.length ? ` and ${counts.length - places.length} more` : '';
  return `${plural(lines, 'line')} could not be read, in ${places.join(', ')}${more}.`;
}

const fold = (text: string): string => text.normalize().toLowerCase().replaceAll('ς', 'σ');

const longest = (texts: string[]): string => texts.reduce((a, b) => (b.length > a.length ? b : a), '');

function parseWord(typed: string): Word {
  const letters = longest(typed.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []);
  return { typed, folded: fold(typed), core: letters.length >= 3 ? letters : longest(typed.split(/\s+/)) };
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

/** The number of the first turn that has a line with most of the words. */
export function turnWith(messages: Iterable<Message>, typed: string[]): number | undefined {
  const words = typed.map(fold);
  let [turn, best, most]: [number, number | undefined, number] = [0, undefined, 0];
  for (const message of messages) {
    if (isPrompt(message)) turn++;
    for (const line of fold(message.text).split('\n')) {
      const count = words.filter((word) => line.includes(word)).length;
      if (count > most) [best, most] = [Math.max(1, turn), count];
    }
  }
  return best;
}

/** Undefined unless each word starts the session's id, was said in it, or is in its title. */
async function matchIn(
  root: Root,
  session: Session,
  all: Word[],
  unreadable: Set<string>,
): Promise<FoundSession | undefined> {
  const words = all.filter(({ typed }) => !startsId(typed, session.id));
  if (words.length === 0) return session;
  const reader = await readerOf(session);
  const messages: Messages = function* (holding) {
    yield* reader?.messages(root, session, { holding, onUnreadable: (line) => unreadable.add(line) }) ?? [];
    if (session.title) yield { role: 'title', text: session.title };
  };
  const match = unlessMissing(() =>
    words.length === 1 || saysAll(messages, words) ? bestLine(messages, words) : undefined,
  );
  return match && { ...session, match };
}

/** The sessions that fit a query, in the order given. */
export async function searchSessions(
  root: Root,
  sessions: Session[],
  { words: typed, sinceMs = -Infinity, branch, limit = Infinity, accepts }: SessionQuery,
  warn: (text: string) => void,
): Promise<FoundSession[]> {
  const candidates = sessions.filter(
    (session) => session.modifiedMs >= sinceMs && (branch === undefined || session.branch === branch),
  );
  // A long word is likely to be rare, and so to rule a session out in one pass.
  const words = typed.map(parseWord).sort((a, b) => b.core.length - a.core.length);
  const found: FoundSession[] = [];
  const damaged: [Session, number][] = [];
  for (const session of candidates) {
    if (found.length >= limit) break;
    try {
      const unreadable = new Set<string>();
      const matching = await matchIn(root, session, words, unreadable);
      if (unreadable.size > 0) damaged.push([session, unreadable.size]);
      if (matching && (!accepts || (await accepts(session)))) found.push(matching);
    } catch (error) {
      warn(`Session ${session.id} was not searched: ${describeError(error)}`);
    }
  }
  if (damaged.length > 0) warn(describeUnreadable(damaged));
  return found;
}
