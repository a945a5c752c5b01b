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

/** The parser knows only bash, so it leaves an index and modifiers in the text after a variable. */
export function withZshParameters(parts: readonly WordPart[], { dialect }: State): readonly Part[] {
  if (dialect === 'bash') return parts;
  const [found, rest]: [Part[], WordPart[]] = [[], parts.toReversed()];
  for (let part = rest.pop(); part; part = rest.pop()) {
    const [, name, ...suffix] = (part.type === 'ParameterExpansion' && BRACED.exec(part.text)) || [];
    if (name !== undefined) found.push(parameterOf(name, suffix));
    else if (part.type !== 'SimpleExpansion' || !/^\$\w/.test(part.text)) found.push(part);
    else {
      const following = rest.slice(rest.findLastIndex((one) => !isText(one)) + 1).toReversed();
      const text = following.map((one) => one.text).join('');
      const [taken = '', ...captures] = FOLLOWING.exec(text) ?? [];
      // An index with a variable in it goes on past this text.
      found.push(
        parameterOf(part.text.slice(1), taken === '' && text.startsWith('[') ? [UNKNOWN] : captures),
      );
      for (let left = taken.length; left > 0;) {
        const next = rest.pop();
        if (!isText(next)) break;
        if (next.text.length > left)
          rest.push({ ...next, text: next.text.slice(left), value: next.value.slice(left) });
        left -= next.text.length;
      }
    }
  }
  return found;
}

/** Where the shell is not known, only what bash would give too is known. */
export function zshValues(
  { name, index, modifiers }: ZshParameter,
  positional: (name: string) => readonly string[],
  state: State,
): readonly string[] {
  let values = /^\d/.test(name) ? positional(name) : valuesOf(state, name);
  const isWhole = index === '@' || index === '*';
  const isPlain = modifiers.length === 0 && (isWhole || (index === undefined && values.length <= 1));
  if (isPlain) return values;
  if (state.dialect !== 'zsh' || !values.every(isKnown)) return [UNKNOWN];
  if (index !== undefined && !isWhole) {
    if (!state.arrays.has(name) || !/^-?\d+$/.test(index)) return [UNKNOWN];
    const number = Number(index);
    values = [(number === 0 ? '' : values.at(number > 0 ? number - 1 : number)) ?? ''];
  }
  return values.map((value) =>
    modifiers.reduce(
      (text, letter) => (isKnown(text) ? (entryOf(MODIFIERS, letter)?.(text, state.cwd) ?? UNKNOWN) : text),
      value,
    ),
  );
}
