import { describeError, Refusal } from '../../system/refusal.ts';
import { escapeRegExp } from '../../system/text.ts';
import { needsOfPattern, needsOfText } from './trigrams.ts';

/** One way to read what was typed. */
export interface Query {
  kind: 'identifier' | 'phrase' | 'regular expression';
  /** Matches within one line. */
  pattern: RegExp;
  /** Text that every hit holds, unless this is a regular expression. */
  literal?: string;
  /** For the index. */
  needs: string | undefined;
}

const LONGEST_QUERY = 2000;

const WORD = String.raw`\p{L}\p{M}\p{N}_`;
const IDENTIFIER = new RegExp(`^[${WORD}$]+$`, 'u');

function literalQuery(kind: 'identifier' | 'phrase', literal: string): Query {
  const text = escapeRegExp(literal);
  // With the text first, the engine can skip ahead to it.
  const source = kind === 'phrase' ? text : `${text}(?<![${WORD}]${text})(?![${WORD}])`;
  return { kind, pattern: new RegExp(source, 'gu'), literal, needs: needsOfText(literal) };
}

function patternQuery(typed: string, flags = ''): Query {
  const source = typed.replace(/^\(\?i\)/, '');
  const allFlags = source !== typed || flags.includes('i') ? 'gsi' : 'gs';
  let pattern;
  try {
    pattern = new RegExp(source, `${allFlags}u`);
  } catch {
    // Unicode mode rejects common habits, such as an escaped quote or a bare brace.
    pattern = new RegExp(source, allFlags);
  }
  return { kind: 'regular expression', pattern, needs: needsOfPattern(pattern) };
}

/** A phrase that occurs nowhere gets a second reading, if it looks like a regular expression. */
function secondReading(text: string): Query[] {
  try {
    const query = /[\\|*+?^$[{]/.test(text) && !text.includes('||') ? patternQuery(text) : undefined;
    return query ? [query] : [];
  } catch {
    return [];
  }
}

/** The readings of a query, to be tried in turn until one has hits. */
export function readingsOf(typed: string): [Query, ...Query[]] {
  const text = typed.trim();
  if (text === '') throw new Refusal('The query is empty.');
  if (text.length > LONGEST_QUERY) throw new Refusal(`A query can have at most ${LONGEST_QUERY} characters.`);
  if (/[\n\0\p{Surrogate}]/u.test(text))
    throw new Refusal('A query is one line of text: a hit cannot span lines.');
  if (IDENTIFIER.test(text)) return [literalQuery('identifier', text)];
  const [, source, flags] = /^\/(.+)\/([gimsu]*)$/s.exec(text) ?? [];
  if (source === undefined) return [literalQuery('phrase', text), ...secondReading(text)];
  try {
    return [patternQuery(source, flags)];
  } catch (error) {
    throw new Refusal(describeError(error));
  }
}
