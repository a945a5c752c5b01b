// Turns a query into an FTS5 expression that every file with a hit satisfies. It may let too many files
// through, never too few. Undefined means that the index cannot rule out any file.
type Needs = string | undefined;

const MOST_TRIGRAMS = 32;
const MOST_GROUPS = 50;

const QUANTIFIER = /^(?:[*+?]|\{\d+(?:,\d*)?\})\??$/;
const TOKEN =
  /\\(?:[pPu]\{[\w=]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|\d+|.)|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;

function allOf(parts: Needs[]): Needs {
  const known = [...new Set(parts)].filter((part) => part !== undefined).slice(0, MOST_TRIGRAMS);
  return known.length > 1 ? `(${known.join(' AND ')})` : known[0];
}

function anyOf(parts: Needs[]): Needs {
  if (parts.includes(undefined)) return undefined;
  return parts.length > 1 ? `(${parts.join(' OR ')})` : parts[0];
}

/** The two letters outside ASCII that a Unicode pattern folds into it: a long s and the Kelvin sign. */
const FOLDED: Record<string, string> = { s: '\u017f', k: '\u212a' };

function spellings([first, ...rest]: string[]): string[] {
  if (first === undefined) return [''];
  const lower = first.toLowerCase();
  const cases = new Set([lower, first.toUpperCase(), FOLDED[lower] ?? lower]);
  return [...cases].flatMap((character) => spellings(rest).map((tail) => character + tail));
}

/** With `ignoreCase`, the text must be ASCII. */
export function needsOfText(text: string, ignoreCase = false): Needs {
  // SQLite counts code points, as Array.from does.
  const characters = Array.from(text);
  const trigrams = characters.slice(2).map((_, index) => characters.slice(index, index + 3));
  const quoted = (trigram: string): string => `"${trigram.replaceAll('"', '""')}"`;
  return allOf(
    trigrams.map((trigram) => anyOf((ignoreCase ? spellings(trigram) : [trigram.join('')]).map(quoted))),
  );
}

/** The one character that a token stands for. The cases of a letter are known only within ASCII. */
function literalOf(token: string, ignoreCase: boolean): string | undefined {
  if (/^\\[ -/:-@[-`{-~]$/.test(token)) return token[1];
  const isPlain = token.length === 1 && !'.^$'.includes(token);
  return isPlain && (!ignoreCase || token <= '~') ? token : undefined;
}

/** `source` must be a valid regular expression. */
export function needsOfPattern({ source, ignoreCase }: RegExp): Needs {
  const tokens: string[] = source.match(TOKEN) ?? [];
  if (tokens.includes('\\k') || source.split('(').length > MOST_GROUPS) return undefined;
  let position = 0;

  function sequence(): Needs {
    const parts: Needs[] = [];
    let run = '';
    for (let token = tokens[position]; token && token !== '|' && token !== ')'; token = tokens[position]) {
      position++;
      const group = token.startsWith('(') ? alternatives() : undefined;
      const literal = token.startsWith('(') ? undefined : literalOf(token, ignoreCase);
      const quantifier = QUANTIFIER.test(tokens[position] ?? '') ? tokens[position++] : undefined;
      const isRequired = !quantifier || /^(\+|\{0*[1-9])/.test(quantifier);
      if (isRequired) run += literal ?? '';
      if (isRequired && /^\((\?:|\?<.+>)?$/.test(token)) parts.push(group);
      if (quantifier || literal === undefined) {
        parts.push(needsOfText(run, ignoreCase));
        run = '';
      }
    }
    return allOf([...parts, needsOfText(run, ignoreCase)]);
  }

  /** Reads up to and past the end of the group. */
  function alternatives(): Needs {
    const branches = [sequence()];
    while (tokens[position++] === '|') branches.push(sequence());
    return anyOf(branches);
  }

  return alternatives();
}
