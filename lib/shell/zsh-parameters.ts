// Variables as zsh reads them: `$list` is all of an array, `$list[1]` its first element, and `$file:h` a folder.
import { basename, dirname, extname, resolve } from 'node:path';
import type { WordPart } from 'unbash';
import { type State, valuesOf } from './state.ts';
import { entryOf, isKnown, UNKNOWN } from './text.ts';

interface ZshParameter {
  type: 'ZshParameter';
  name: string;
  index: string | undefined;
  modifiers: string[];
}

export type Part = WordPart | ZshParameter;

const SUFFIX = String.raw`(?:\[([^\]]*)\])?((?::[aAcehlPqQrstugfwFW&])*)`;
const BRACED = new RegExp(String.raw`^\$\{(\w+)${SUFFIX}\}$`);
const FOLLOWING = new RegExp(`^${SUFFIX}`);

const MODIFIERS: Record<string, (value: string, cwd: string) => string> = {
  h: (value) => dirname(value),
  t: (value) => basename(value),
  r: (value) => value.slice(0, value.length - extname(value).length),
  e: (value) => extname(value).slice(1),
  a: (value, cwd) => (isKnown(cwd) ? resolve(cwd, value) : UNKNOWN),
};

const parameterOf = (name: string, [index, modifiers = '']: (string | undefined)[]): ZshParameter => ({
  type: 'ZshParameter',
  name,
  index,
  modifiers: modifiers.split(':').slice(1),
});

const isText = (part: Part | undefined): part is WordPart & { type: 'Literal' | 'Glob' } =>
  part?.type === 'Literal' || part?.type === 'Glob';

/** Enough for an index such as `[$from,$to]`, and modifiers. */
const MAX_FOLLOWING = 12;

/** The start of the parts that follow a variable, of which the next is the last. */
function textOf(rest: WordPart[]): string {
  const near = rest.slice(-MAX_FOLLOWING);
  const following = near.slice(
    near.findLastIndex((one) => !isText(one) && one.type !== 'SimpleExpansion') + 1,
  );
  return following.reduceRight((joined, one) => joined + one.text, '');
}

/** Takes what a pattern matches from those parts. */
function take(rest: WordPart[], pattern: RegExp): [string, ...(string | undefined)[]] {
  const [taken = '', ...groups] = pattern.exec(textOf(rest)) ?? [];
  for (let left = taken.length; left > 0;) {
    const next = rest.pop();
    if (isText(next) && next.text.length > left)
      rest.push({ ...next, text: next.text.slice(left), value: next.value.slice(left) });
    left -= next?.text.length ?? left;
  }
  return [taken, ...groups];
}

/** Takes a variable's index and modifiers. */
function takeSuffix(rest: WordPart[]): (string | undefined)[] {
  const [taken, ...suffix] = take(rest, FOLLOWING);
  // An index with a command in it goes on past this text.
  return taken === '' && textOf(rest).startsWith('[') ? [UNKNOWN] : suffix;
}

/** The parser knows only bash, so it leaves an index and modifiers in the text after a variable. */
export function withZshParameters(parts: readonly WordPart[], { dialect }: State): readonly Part[] {
  if (dialect === 'bash') return parts;
  const [found, rest]: [Part[], WordPart[]] = [[], parts.toReversed()];
  for (let part = rest.pop(); part; part = rest.pop()) {
    const [, name, ...suffix] = (part.type === 'ParameterExpansion' && BRACED.exec(part.text)) || [];
    const isVariable =
      part.type === 'SimpleExpansion' && /^\$(\w|[@*]\[)/.test(part.text + rest.at(-1)?.text);
    if (name !== undefined) found.push(parameterOf(name, suffix));
    else if (!isVariable) found.push(part);
    else {
      // bash reads `$10` as `$1` and a `0`.
      const digits = /^\$\d$/.test(part.text) ? take(rest, /^\d*/)[0] : '';
      const isSure = digits === '' || dialect === 'zsh';
      found.push(parameterOf(isSure ? part.text.slice(1) + digits : UNKNOWN, takeSuffix(rest)));
    }
  }
  return found;
}

/** A number, or a variable that holds one. Else NaN. */
function numberOf(text: string, state: State): number {
  const [, name] = /^\$?([a-z_]\w*)$/i.exec(text) ?? [];
  const values = name === undefined ? [text] : valuesOf(state, name);
  return /^-?\d+$/.test(values.join(' ')) ? Number(values[0]) : NaN;
}

/** The elements at `N` or `FROM,TO`, which count from 1, or back from the end. */
function elementsAt(values: readonly string[], index: string, state: State): readonly string[] {
  const [from = NaN, to = from] = index
    .split(',')
    .map((text) => numberOf(text, state))
    .map((number) => (number < 0 ? Math.max(values.length + 1 + number, 0) : number));
  if (Number.isNaN(from + to)) return [UNKNOWN];
  const elements = values.slice(Math.max(from - 1, 0), to);
  return elements.length > 0 ? elements : [''];
}

/** Where the shell is not known, only what bash would give too is known. */
export function zshValues(
  { name: typed, index, modifiers }: ZshParameter,
  positional: (name: string) => readonly string[],
  state: State,
): readonly string[] {
  const name = typed === '*' || (typed === 'argv' && state.dialect === 'zsh') ? '@' : typed;
  let values = /^\d/.test(name) ? positional(name) : valuesOf(state, name);
  const isWhole = index === '@' || index === '*';
  const isPlain = modifiers.length === 0 && (isWhole || (index === undefined && values.length <= 1));
  if (isPlain) return values;
  if (state.dialect !== 'zsh' || !values.every(isKnown)) return [UNKNOWN];
  if (index !== undefined && !isWhole)
    values = name === '@' || state.arrays.has(name) ? elementsAt(values, index, state) : [UNKNOWN];
  return values.map((value) =>
    modifiers.reduce(
      (text, letter) => (isKnown(text) ? (entryOf(MODIFIERS, letter)?.(text, state.cwd) ?? UNKNOWN) : text),
      value,
    ),
  );
}
