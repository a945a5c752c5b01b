// Expands words as a shell does: braces, `~`, variables, substitutions, splitting and globs.
import { forEachChild } from 'unbash';
import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import { matchOfGroup, plainQualifier } from './parse.ts';
import { escapePattern, hasWildcard, patternMatcher, unescapePattern } from './patterns.ts';
import { captured, inSubshell, MAX_DEPTH, runText, type Scope } from './scope.ts';
import { type State, valueOf, valuesOf } from './state.ts';
import { displayText, isKnown, type Stream, UNKNOWN } from './text.ts';
import { mayDestroy } from './unseen.ts';
import { type Part, withZshParameters, zshValues } from './zsh-parameters.ts';

const MAX_ALTERNATIVES = 64;
const MAX_VALUE = 256 * 1024;
const MAX_TRIMMED = 1024;
/** Ends a word inside expanded text. No word can hold it. */
const BREAK = '\0';

export function substitute(script: ParsedScript | undefined, state: State, scope: Scope): Stream {
  if (!script || scope.substitutions >= MAX_DEPTH) {
    mayDestroy({ part: scope.source, state, scope });
    return () => UNKNOWN;
  }
  const inner = { ...scope, source: script.source ?? scope.source, substitutions: scope.substitutions + 1 };
  return captured(inner, (capturing) =>
    inSubshell(state, capturing, (subshell) =>
      script.errors?.length
        ? runText(inner.source.slice(script.pos, script.end), state, subshell)
        : scope.tracer.walk(script, state, subshell),
    ),
  );
}

/** Runs the substitutions in something whose value is not worked out. */
export function runSubstitutions(node: SyntaxNode, state: State, scope: Scope): void {
  if (node.type === 'Script') substitute(node, state, scope);
  else forEachChild(node, (child) => runSubstitutions(child, state, scope));
}

function parameter(name: string, state: State): readonly string[] {
  if (name === '@' || name === '*') return valuesOf(state, '@');
  if (name === '#')
    return valuesOf(state, '@').every(isKnown) ? [`${valuesOf(state, '@').length}`] : [UNKNOWN];
  if (!/^[1-9]\d*$/.test(name)) return [valueOf(state, name)];
  const all = valuesOf(state, '@');
  return [all[Number(name) - 1] ?? (all.every(isKnown) ? '' : UNKNOWN)];
}

function trim(value: string, operator: string, pattern: string): string {
  const matches = patternMatcher(pattern);
  const fromStart = operator.startsWith('#');
  for (let step = 0; step <= value.length; step++) {
    const length = operator.length === 1 ? step : value.length - step;
    const cut = fromStart ? length : value.length - length;
    if (matches(fromStart ? value.slice(0, cut) : value.slice(cut)))
      return fromStart ? value.slice(cut) : value.slice(0, cut);
  }
  return value;
}

function expandParameter(part: ParameterExpansionPart, state: State, scope: Scope): readonly string[] {
  const { parameter: name, index, operation, prefix } = part;
  if (!prefix && !operation && /^[@*]$/.test(index?.text ?? '')) return valuesOf(state, name);
  if (!prefix && !operation && state.dialect === 'bash' && /^\d+$/.test(index?.text ?? ''))
    return [valuesOf(state, name === 'BASH_SOURCE' ? '0' : name)[Number(index?.text)] ?? UNKNOWN];
  if (!prefix && !index) {
    if (!operation) return parameter(name, state);
    const isList = state.dialect !== 'bash' && valuesOf(state, name).length > 1;
    const value = isList ? UNKNOWN : parameter(name, state).join(' ');
    if (operation.type === 'Default' && isKnown(value)) {
      const { operator, operand } = operation;
      if (value !== '') return [operator.endsWith('+') ? expandText(operand, state, scope) : value];
      if (operator === ':-') return [expandText(operand, state, scope)];
      if (operator === ':+') return [''];
    }
    if (operation.type === 'Remove' && isKnown(value) && value.length <= MAX_TRIMMED) {
      const pattern = expandPattern(operation.operand, state, scope);
      return [isKnown(pattern) ? trim(value, operation.operator, pattern) : UNKNOWN];
    }
  }
  runSubstitutions(part, state, scope);
  return [UNKNOWN];
}

/** How expanded text is treated: split into words and matched, only matched, or neither. */
type Mode = 'words' | 'pattern' | 'quoted';

/** Gives a pattern, in which whatever was quoted is escaped. */
function expandPart(part: Part, mode: Mode, state: State, scope: Scope): string {
  const expanded = (values: readonly string[]): string => {
    const text = values.join(BREAK);
    if (text.length > MAX_VALUE) return UNKNOWN;
    const literal = escapePattern(text);
    if (mode === 'quoted') return literal;
    // Another separator would split it elsewhere.
    const split = (pattern: string): string =>
      mode === 'pattern'
        ? pattern
        : state.variables.has('IFS') && /\s/.test(text)
          ? UNKNOWN
          : pattern.replace(/[ \t\n]+/g, BREAK);
    const inBash = split(text.replaceAll('\\', '\\\\'));
    // zsh takes no value for a pattern, and splits only a command's output.
    const inZsh = part.type === 'CommandExpansion' ? split(literal) : literal;
    if (state.dialect === undefined) return inBash === inZsh ? inBash : UNKNOWN;
    return state.dialect === 'bash' ? inBash : inZsh;
  };
  switch (part.type) {
    case 'ZshParameter': {
      const values = zshValues(part, (name) => parameter(name, state), state);
      return expanded(mode === 'quoted' && part.index !== '@' ? [values.join(' ')] : values);
    }
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return escapePattern(part.value);
    case 'Glob':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, 'quoted', state, scope);
    case 'SimpleExpansion':
      return expanded(parameter(part.text.slice(1), state));
    case 'ParameterExpansion':
      return expanded(expandParameter(part, state, scope));
    case 'CommandExpansion': {
      const output = substitute(part.script, state, scope)();
      let end = output.length;
      while (output[end - 1] === '\n') end--;
      return expanded([output.slice(0, end)]);
    }
    case 'BraceExpansion':
    case 'ArithmeticExpansion':
    case 'ProcessSubstitution':
    case 'ExtendedGlob':
      runSubstitutions(part, state, scope);
      return part.type === 'BraceExpansion' && !part.parts && mode !== 'words' ? part.text : UNKNOWN;
  }
}

const expandParts = (parts: readonly WordPart[], mode: Mode, state: State, scope: Scope): string =>
  withZshParameters(parts, state)
    .map((part) => expandPart(part, mode, state, scope))
    .join('');

function braceAlternatives(text: string): string[] {
  const body = text.slice(1, -1);
  const [, from, to] = /^([1-9]\d*|0)\.\.(\d+)$/.exec(body) ?? [];
  const length = Number(to) - Number(from) + 1;
  if (length > 0 && length <= MAX_ALTERNATIVES)
    return Array.from({ length }, (_, index) => `${Number(from) + index}`);
  return body.includes(',') && !/[{\\~]/.test(body) ? body.split(',') : [UNKNOWN];
}

function withHome(word: Word, pattern: string, state: State): string {
  const [tilde] = /^~[^/]*/.exec(word.text) ?? [];
  if (tilde === undefined) return pattern;
  const name = { '~': 'HOME', '~+': 'PWD', '~-': 'OLDPWD' }[tilde];
  return name ? escapePattern(valueOf(state, name)) + pattern.slice(tilde.length) : UNKNOWN;
}

/** Such as `$=name` or `$#name`, which the parser takes for text. */
const hasZshFlag = (word: Word, state: State): boolean =>
  state.dialect !== 'bash' && /\$[=~^+#]\w/.test(word.text.replace(/'[^']*'/g, ''));

function expandJoined(word: Word, mode: Mode, state: State, scope: Scope): string {
  const pattern = word.parts && expandParts(word.parts, mode, state, scope);
  if (hasZshFlag(word, state)) return UNKNOWN;
  return withHome(word, pattern ?? escapePattern(word.value), state).replaceAll(BREAK, ' ');
}

export const expandPattern = (word: Word, state: State, scope: Scope): string =>
  expandJoined(word, 'pattern', state, scope);

/** One value, neither split nor matched, as in an assignment. */
export const expandText = (word: Word, state: State, scope: Scope): string =>
  unescapePattern(expandJoined(word, 'quoted', state, scope));

export const expandHereDocument = (parts: readonly WordPart[], state: State, scope: Scope): string =>
  unescapePattern(expandParts(parts, 'quoted', state, scope)).replaceAll(BREAK, ' ');

function matchFiles(pattern: string, state: State, { tracer }: Scope): string[] {
  const text = unescapePattern(pattern);
  const [deep] = /(?<=^|\/)\*\*\*?\/.*/.exec(pattern) ?? [];
  if (deep && state.dialect === undefined) return [unescapePattern(pattern.slice(0, -deep.length)) + UNKNOWN];
  const options = new Set(state.globOptions);
  if (state.dialect === 'zsh') options.add('globstar');
  const glob = (known: string): string[] => tracer.disk?.glob(state.cwd, known, options) ?? [];
  const nameAt = pattern.lastIndexOf('/') + 1;
  const [folders, name] = [pattern.slice(0, nameAt), pattern.slice(nameAt)];
  let found = hasWildcard(pattern) && isKnown(text) ? glob(pattern) : [];
  // Of a name that is partly unknown, it can still be told in which folders it may match.
  if (hasWildcard(folders) && isKnown(folders) && !isKnown(name)) {
    const candidates = glob(folders + displayText(name));
    found = [...new Set(candidates.map((path) => path.replace(/[^/]*$/, () => unescapePattern(name))))];
  }
  return found.length > 0 ? found : [text];
}

/** From bash's `*(a|b)` to the end of its word. To zsh that is a `*` and a group. */
function extendedGlob(text: string, { dialect }: State): string {
  const qualifier = dialect === 'zsh' && text.startsWith('*') ? plainQualifier(text.slice(1)) : undefined;
  return qualifier === undefined ? matchOfGroup(text) : `*${qualifier}`;
}

/** With zsh's `extendedglob`, these make a pattern. A revision such as `HEAD~1` is none. */
const hasGlobOperator = (word: Word, state: State): boolean =>
  state.globOptions.has('extendedglob') &&
  /[\^#]|[*?].*~/.test(word.text.replace(/\\.|'[^']*'|"(\\.|[^"])*"|\$\{[^}]*\}|\$#/g, ''));

export function expandWord(word: Word, state: State, scope: Scope, globs = true): string[] {
  if (globs && hasGlobOperator(word, state))
    return [expandText(word, state, scope).replace(/[^/]*[*?^#][^]*/, (rest) => matchOfGroup(rest))];
  if (!word.parts || hasZshFlag(word, state)) return [expandText(word, state, scope)];
  let patterns = [''];
  for (const part of withZshParameters(word.parts, state)) {
    const isPlainBrace = part.type === 'BraceExpansion' && !part.parts;
    let endings = isPlainBrace ? braceAlternatives(part.text) : [expandPart(part, 'words', state, scope)];
    if (part.type === 'ExtendedGlob') endings = [extendedGlob(word.text.slice(part.pos - word.pos), state)];
    const kept = patterns.length * endings.length > MAX_ALTERNATIVES ? [UNKNOWN] : endings;
    patterns = patterns.flatMap((start) => kept.map((ending) => start + ending));
  }
  const keepsEmpty = word.parts.some(({ type, text }) => type.endsWith('Quoted') && !text.includes('@'));
  return patterns
    .flatMap((pattern) => withHome(word, pattern, state).split(BREAK))
    .filter((pattern) => pattern !== '' || keepsEmpty)
    .flatMap((pattern) => (globs ? matchFiles(pattern, state, scope) : unescapePattern(pattern)));
}
