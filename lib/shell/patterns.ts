// The shell's wildcard patterns, as used for file names, in `case` and by `find -name`.

const TOKEN = /\\[^]|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,64}\]|[^]/g;

export const escapePattern = (text: string): string => text.replace(/[\\*?[]/g, '\\$&');

export const unescapePattern = (pattern: string): string => pattern.replace(/\\([^])/g, '$1');

export const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern.replace(/\\[^]/g, ''));

const CLASSES: Record<string, string> = {
  '[:alnum:]': 'a-zA-Z0-9',
  '[:alpha:]': 'a-zA-Z',
  '[:digit:]': '0-9',
  '[:lower:]': 'a-z',
  '[:upper:]': 'A-Z',
  '[:space:]': ' \t\n',
};

function matchesCharacter(token: string, character: string): boolean {
  if (token.length <= 2) return token === '?' || token.at(-1) === character;
  const negated = /^\[[!^]/.test(token);
  const members = token.slice(negated ? 2 : 1, -1).replace(/\[:\w+:\]/g, (name) => CLASSES[name] ?? '');
  const ranges = members.match(/[^]-[^]|[^]/g) ?? [];
  return ranges.some((range) => range.charAt(0) <= character && character <= range.slice(-1)) !== negated;
}

/** Goes back only to the last star, so that no pattern takes exponential time as a regular expression can. */
export function patternMatcher(pattern: string): (text: string) => boolean {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  return (text) => {
    let [next, at, star, starAt] = [0, 0, -1, 0];
    while (at < text.length) {
      const token = tokens[next];
      if (token === '*') [star, starAt] = [next++, at];
      else if (token !== undefined && matchesCharacter(token, text.charAt(at)))
        [next, at] = [next + 1, at + 1];
      else if (star === -1) return false;
      else [next, at] = [star + 1, ++starAt];
    }
    return tokens.slice(next).every((token) => token === '*');
  };
}
