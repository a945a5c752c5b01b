// Where a key and its value stand in a TOML text, which the parser does not tell. The text must have parsed already.
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';

export interface Span {
  start: number;
  end: number;
}

/** A key with its value. */
export interface Member extends Span {
  /** What stands before the last part of a dotted key. */
  keyPrefix: string;
  value: Span;
  /** The elements, if the value is an array. */
  items: Span[];
  /** Whether commas separate it from its neighbours, and not lines. */
  isInline: boolean;
}

type Token = Span & { text: string };

const STRING = /"""(?:\\[^]|[^\\])*?"{3,5}|'{3}[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'/;
const TOKEN = new RegExp(String.raw`${STRING.source}|#.*|[[\]{}=,.\n]|[^\s[\]{}=,.#"']+`, 'g');

const keyName = ({ text }: Token): string => (/^["']/.test(text) ? (parse(`k = ${text}`).k as string) : text);

export function findTomlMember(text: string, wanted: readonly string[]): Member | undefined {
  const tokens = [...text.matchAll(TOKEN)]
    .map(({ 0: found, index }) => ({ text: found, start: index, end: index + found.length }))
    .filter((token) => !token.text.startsWith('#'));
  let at = 0;
  let found: Member | undefined;

  const isAt = (...texts: string[]): boolean => texts.includes(tokens[at]?.text ?? '');
  function takeUntil(...ends: string[]): Token[] {
    const start = at;
    while (at < tokens.length && !isAt(...ends)) at++;
    return tokens.slice(start, at);
  }
  const takeKey = (end: string): Token[] => takeUntil(end).filter((token) => !'[.'.includes(token.text));

  function readValue(path: string[]): Pick<Member, 'value' | 'items'> {
    const { start, text: first } = tokens[at]!;
    const items: Span[] = [];
    if (first === '[' || first === '{') {
      for (at++; at < tokens.length && !isAt(']', '}');) {
        if (isAt(',', '\n')) at++;
        else if (first === '{') readMember(path, true);
        else items.push(readValue([...path, '[]']).value);
      }
      at++;
    } else takeUntil(',', '\n', ']', '}');
    return { value: { start, end: tokens[at - 1]!.end }, items };
  }

  function readMember(table: string[], isInline: boolean): void {
    const key = takeKey('=');
    const path = [...table, ...key.map(keyName)];
    at++;
    const { value, items } = readValue(path);
    if (!isDeepStrictEqual(path, wanted)) return;
    const { start } = key[0]!;
    found = {
      start,
      end: value.end,
      keyPrefix: text.slice(start, key.at(-1)!.start),
      value,
      items,
      isInline,
    };
  }

  for (let table: string[] = []; at < tokens.length;) {
    if (isAt('\n', ']')) at++;
    else if (isAt('[')) table = takeKey(']').map(keyName);
    else readMember(table, false);
  }
  return found;
}
