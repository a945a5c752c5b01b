// Parses a script with a parser that knows only bash. What it cannot read is replaced by text of the same length, so
// that it hides no other command, and positions still refer to what was typed.
import { forEachChild, parse as parseBash, type ParsedScript, type SyntaxNode } from 'unbash';
import type { Dialect } from './state.ts';
import { SOME_FILE, UNKNOWN } from './text.ts';

interface Parsed {
  script: ParsedScript;
  /** Whether all of it was understood. */
  isWhole: boolean;
  /** The shell may never run what starts here or later. */
  doubtfulFrom: number;
}

const MAX_OPEN_EXPANSIONS = 64;
const MAX_REPAIRS = 50;
/** Each repair parses the text again. */
const MAX_REPARSED = 2 ** 21;

const TOKEN = /(?:\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|[^\s;&|()\\'"])+|\(\)|\S/g;
const STRUCTURE = /^([{}]|\(\)|if|then|elif|else|fi|while|until|do|done|always|end|function|case)$/;

/** The parser reads the text again for each open `$(` or `${`, which takes seconds when there are thousands. */
function readableStart(text: string): string {
  let open = 0;
  for (const { 0: mark, index } of text.matchAll(/\$[({]|[)}]/g)) {
    open = mark.length === 2 ? open + 1 : Math.max(open - 1, 0);
    if (open > MAX_OPEN_EXPANSIONS) return text.slice(0, index);
  }
  return text;
}

const overwrite = (text: string, at: number, replacement: string): string =>
  text.slice(0, at) + replacement + text.slice(at + replacement.length);

/** To the parser, zsh's `>!` writes a file named `!`, and its pattern `<1-9>` is two redirects. */
function withZshRedirects(text: string, dialect: Dialect): string {
  if (dialect === 'bash' || !/>&?!|<\d*-\d*>/.test(text)) return text;
  let result = text;
  const visit = (node: SyntaxNode): void => {
    if ('source' in node && node.source !== undefined) return;
    const at = node.type === 'Redirect' ? node.target?.pos : undefined;
    const [range] = at ? (/^<\d*-\d*>/.exec(text.slice(at - 1, at + 40)) ?? []) : [];
    if (at && range) result = overwrite(result, at - 1, UNKNOWN.repeat(range.length));
    else if (at && /^[>&]!/.test(text.slice(at - 1, at + 1)))
      result = overwrite(result, at, dialect ? ' ' : UNKNOWN);
    forEachChild(node, visit);
  };
  visit(parseBash(text));
  return result;
}

/** What a pattern's group stands for, given the rest of its word. With no slash, that is a name in its folder. */
export const matchOfGroup = (rest: string): string => (/\/(?!\))|\$/.test(rest) ? UNKNOWN : SOME_FILE);

/** zsh's `(N)` and `(/)` at the end of a word, as a plain pattern has them. */
export const plainQualifier = (rest: string): string | undefined =>
  /^\(N?\/?N?\)$/.test(rest) ? rest.replace(/[N()]/g, '') : undefined;

/** Text of the group's length that the parser can read. */
function inPlaceOfGroup(group: string, rest: string): string {
  if (/^\([\w.*-]+(\|[\w.*-]+)+\)$/.test(group)) return `{${group.slice(1, -1).replaceAll('|', ',')}}`;
  return (
    plainQualifier(group + rest)?.padEnd(group.length) ?? matchOfGroup(group + rest).repeat(group.length)
  );
}

/** Parentheses in a word, as in `*.md(N)`, `(a|b).txt` or `=(command)`. */
function repairWord(text: string, at: number): string | undefined {
  const open = text.lastIndexOf('(', at);
  const before = text.slice(Math.max(open - 200, 0), Math.max(open, 0));
  const [group] = /^\((?:[^()]|\([^()]*\))+\)/.exec(text.slice(open, open + 1000)) ?? [];
  if (open === -1 || !group || at > open + group.length) return undefined;
  if (before.endsWith(' =')) return overwrite(text, open - 1, '<');
  const isInWord = /[^\s;&|($<>] *$/.test(before) && !/\bfor(each)? [\w ]+$/.test(before);
  const [rest = ''] = text.slice(open + group.length).split(/[\s;&|)]/, 1);
  return isInWord ? overwrite(text, open, inPlaceOfGroup(group, rest)) : undefined;
}

/** The parser knows none of `>>|`, `&>|`, `>&|` and `>>&`. */
function repairRedirect(text: string, at: number): string | undefined {
  const from = Math.max(at - 3, 0);
  const found = /(?<=>>)(&[!|]?|\|)|(?<=&>|>&)\|/.exec(text.slice(from, at + 4));
  return found ? overwrite(text, from + found.index, ' '.repeat(found[0].length)) : undefined;
}

/** zsh needs no `;` before a closing brace. */
function repairBrace(text: string, from: number, at: number): string | undefined {
  for (const { 0: token, index } of text.slice(from, at + 1).matchAll(TOKEN))
    if (token === '}' && /[^\s;&] +$/.test(text.slice(Math.max(from + index - 80, 0), from + index)))
      return overwrite(text, from + index - 1, ';');
  return undefined;
}

/** Turns control flow into a plain list of its commands, of which none changes the folder for sure or ends it. */
function flatten(text: string, from: number, at: number): string | undefined {
  const end = at + text.slice(at).search(/[;\n]|$/);
  const flat = text
    .slice(from, end)
    .replace(/\bfor(?= *\(\()/g, '   ')
    // `let` leaves the variables that it names unknown.
    .replace(/\bfor(?:each)?( [\w ]+)(?:\(([^()]*)\))?/g, (whole, names: string, list?: string) =>
      `let${names}${list ?? ''}`
        .padEnd(list === undefined ? whole.length : whole.length - 1)
        .padEnd(whole.length, '\n'),
    )
    .replace(/(?<=\b(?:cd|pushd) +)[\w/.~]/g, UNKNOWN)
    .replace(TOKEN, (token) => {
      if (STRUCTURE.test(token)) return '\n'.padEnd(token.length);
      return /^(exit|return|break|continue)$/.test(token) ? ':'.padEnd(token.length) : token;
    });
  return flat === text.slice(from, end) ? undefined : overwrite(text, from, flat);
}

/** Where the statement starts in which an error lies. */
function startOf({ commands }: ParsedScript, text: string, at: number): number {
  const statement = commands.findLast(({ pos }) => pos <= at);
  // The end of one that was left open lies anywhere in it.
  const isOpen = statement && !/^[ \t]*[\n;&][\s;&]*$/.test(text.slice(statement.end, at));
  return isOpen ? statement.pos : at;
}

function repair(text: string, from: number, at: number): string | undefined {
  const repaired =
    repairRedirect(text, at) ??
    repairWord(text, at) ??
    repairBrace(text, from, at) ??
    flatten(text, from, at);
  if (repaired !== undefined || !/\S/.test(text.charAt(at))) return repaired;
  // A word that is out of place may start a command, as in `if [[ -f a ]] rm a`.
  return overwrite(text, /^ [\w./]/.test(text.slice(at - 1, at + 1)) ? at - 1 : at, '\n');
}

/** To the parser, a pattern's flag such as `(#i)` starts a comment. */
const withoutGlobFlags = (text: string, dialect: Dialect): string =>
  dialect === 'bash' ? text : text.replace(/\(#[a-zA-Z]\w?\)/g, (flag) => UNKNOWN.repeat(flag.length));

export function parse(typed: string, dialect: Dialect): Parsed {
  let text = withZshRedirects(withoutGlobFlags(readableStart(typed), dialect), dialect);
  let doubtfulFrom = Infinity;
  for (let repairs = 0; ; repairs++) {
    const script = parseBash(text);
    const [error] = script.errors ?? [];
    if (!error) return { script, doubtfulFrom, isWhole: repairs === 0 && text.length === typed.length };
    const from = startOf(script, text, error.pos);
    const canRepair = repairs < MAX_REPAIRS && repairs * text.length < MAX_REPARSED;
    const repaired =
      canRepair && !error.message.startsWith('unterminated') ? repair(text, from, error.pos) : undefined;
    // bash runs the lines before an error, and no more. What is an error to the parser need not be one to zsh.
    if (dialect === 'bash' || error.message.startsWith('unterminated'))
      doubtfulFrom = Math.min(doubtfulFrom, typed.lastIndexOf('\n', from - 1) + 1);
    if (repaired === undefined) return { script, doubtfulFrom: Math.min(doubtfulFrom, from), isWhole: false };
    text = withZshRedirects(repaired, dialect);
  }
}
