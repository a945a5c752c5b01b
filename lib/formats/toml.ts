// Reading TOML, and finding or renaming its keys in place. A text must have parsed before it is searched.
import { parse, TomlError } from 'smol-toml';
import { type AST, parseTOML } from 'toml-eslint-parser';
import { Refusal } from '../system/refusal.ts';
import { splice, withoutMark } from './json-edit.ts';
import type { Member, Span } from './text-syntax.ts';

export function parseToml(text: string, file: string): Record<string, unknown> {
  try {
    return parse(withoutMark(text), { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    // The parser's own message quotes lines, which may hold credentials.
    throw error instanceof TomlError
      ? new Refusal(`${file} is not valid TOML on line ${error.line}.`)
      : error;
  }
}

type Keyed = AST.TOMLTable | AST.TOMLKeyValue;

/** Every table header and key, each with the path of the table that it is written in. Lists are not entered. */
function* keysIn(
  nodes: Keyed[],
  table: string[],
): Generator<{ node: Keyed; table: string[]; path: string[] }> {
  for (const node of nodes) {
    const path = [...table, ...node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))];
    yield { node, table, path };
    if (node.type === 'TOMLTable') yield* keysIn(node.body, path);
    else if (node.value.type === 'TOMLInlineTable') yield* keysIn(node.value.body, path);
  }
}

const keysUnder = (text: string, wanted: readonly string[]) =>
  [...keysIn(parseTOML(withoutMark(text), { tomlVersion: 'latest' }).body[0].body, [])].filter(({ path }) =>
    wanted.every((name, index) => path[index] === name),
  );

const spanOf = ({ range: [start, end] }: AST.HasLocs): Span => ({ start, end });

export function findTomlMember(text: string, wanted: readonly string[]): Member | undefined {
  const node = keysUnder(text, wanted).find(({ path }) => path.length === wanted.length)?.node;
  if (node?.type !== 'TOMLKeyValue') return undefined;
  return {
    ...spanOf(node),
    keyPrefix: text.slice(node.range[0], node.key.keys.at(-1)?.range[0]),
    value: spanOf(node.value),
    items: node.value.type === 'TOMLArray' ? node.value.elements.map(spanOf) : [],
    isInline: node.parent.type === 'TOMLInlineTable',
  };
}

/** A string in the quotes of the one that it replaces, if they can hold it. */
export const inQuotesOf = (written: string, value: string): string =>
  /^'(?!'')/.test(written) && !/['\p{Cc}]/u.test(value) ? `'${value}'` : JSON.stringify(value);

/** Renames some keys of one table, wherever they are written: in headers, in dotted keys and in inline tables. */
export const renameTomlKeys = (text: string, parent: readonly string[], names: Map<string, string>): string =>
  (names.size === 0 ? [] : keysUnder(text, parent)).reduceRight((edited, { node, table, path }) => {
    const [key, name] = [node.key.keys[parent.length - table.length], names.get(path[parent.length] ?? '')];
    if (!key || name === undefined) return edited;
    return splice(edited, ...key.range, inQuotesOf(text.slice(...key.range), name));
  }, text);
