// A server's command in a client's file. An edit touches only the words that differ, so its inverse gives back the bytes.
import { isDeepStrictEqual } from 'node:util';
import type { Member, Span, TextSyntax } from '../../../formats/text-syntax.ts';
import { Refusal } from '../../../system/refusal.ts';
import { recordField } from '../transcripts/fields.ts';

/** The words of an entry whose `command` is a list, or a program with `args`. Undefined if it is malformed. */
export function commandWords({ command, args = [] }: Record<string, unknown>): string[] | undefined {
  const words: unknown[] = Array.isArray(command) ? command : Array.isArray(args) ? [command, ...args] : [];
  return words[0] && words.every((word) => typeof word === 'string') ? words : undefined;
}

const splice = (text: string, { start, end }: Span, insert = ''): string =>
  text.slice(0, start) + insert + text.slice(end);

const pointAt = (start: number): Span => ({ start, end: start });

function countSameAtEnd(a: string[], b: string[]): number {
  let count = 0;
  while (count < Math.min(a.length, b.length) && a.at(-1 - count) === b.at(-1 - count)) count++;
  return count;
}

/** The line break and indentation before an offset, if nothing else stands there. */
const lineStartBefore = (text: string, offset: number): string | undefined =>
  /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, text.lastIndexOf('\n', offset - 1) - 1), offset))?.[0];

function addArgs(text: string, syntax: TextSyntax, command: Member, literals: string[]): string {
  const member = `${command.keyPrefix}${syntax.label('args')}[${literals.join(', ')}]`;
  if (command.isInline) return splice(text, pointAt(command.end), `, ${member}`);
  const lineEnd = command.end + text.slice(command.end).search(/\r?\n|$/);
  return splice(text, pointAt(lineEnd), (lineStartBefore(text, command.start) ?? '\n') + member);
}

/** A list that was empty has a space after the words that were added. One that `addArgs` made has none, and goes. */
function emptyArgs(text: string, list: Member, words: Span): string {
  const lead = list.isInline
    ? /,\s*$/.exec(text.slice(0, list.start))?.[0]
    : lineStartBefore(text, list.start);
  if (text[words.end] === ']' && lead)
    return splice(text, { start: list.start - lead.length, end: list.end });
  return text[words.end] === ' ' && words.start === list.value.start + 1
    ? splice(text, { start: words.start, end: words.end + 1 })
    : splice(text, list.value, '[]');
}

/** Keeps the last `kept` elements of a list, and puts `literals` before them. */
function setLeading(text: string, list: Member, literals: string[], kept: number): string {
  const [first, last, firstKept] = [list.items[0], list.items.at(-1), list.items[list.items.length - kept]];
  const joined = literals.join(', ');
  if (!first || !last) return splice(text, pointAt(list.value.start + 1), joined && `${joined} `);
  const all = { start: first.start, end: last.end };
  if (!firstKept) return joined ? splice(text, all, joined) : emptyArgs(text, list, all);
  const gap = lineStartBefore(text, firstKept.start) ?? ' ';
  return splice(text, { start: first.start, end: firstKept.start }, joined && `${joined},${gap}`);
}

interface CommandChange {
  file: string;
  syntax: TextSyntax;
  /** The keys that lead to the server's entry. */
  path: string[];
  from: string[];
  to: string[];
}

function rewrite(text: string, { syntax, path, from, to }: CommandChange): string {
  const command = syntax.find(text, [...path, 'command']);
  if (!command) return text;
  const same = countSameAtEnd(from, to);
  const isList = command.items.length > 0;
  const args = isList ? command : syntax.find(text, [...path, 'args']);
  const spans = [...(isList ? [] : [command.value]), ...(args?.items ?? [])];
  // A word that only moves keeps its quotes and escapes.
  const literals = to.map((word, index) => {
    const span = to.length - index <= same ? spans.at(index - to.length) : undefined;
    return span ? text.slice(span.start, span.end) : JSON.stringify(word);
  });
  if (isList) return setLeading(text, command, literals.slice(0, to.length - same), same);
  const kept = Math.min(same, from.length - 1, to.length - 1);
  const leading = literals.slice(1, to.length - kept);
  const edited = args ? setLeading(text, args, leading, kept) : addArgs(text, syntax, command, leading);
  return splice(edited, (syntax.find(edited, [...path, 'command']) ?? command).value, literals[0]);
}

export function setCommand(text: string, change: CommandChange): string {
  const { file, syntax, path, from, to } = change;
  const holds = (candidate: string, words: string[]): boolean => {
    const entry = path.reduce((holder, key) => recordField(holder[key]), syntax.parse(candidate, file));
    return isDeepStrictEqual(commandWords(entry), words);
  };
  if (isDeepStrictEqual(from, to)) return text;
  if (!holds(text, from)) throw new Refusal(`"${path.at(-1)}" has just changed in ${file}. Try again.`);
  const edited = rewrite(text, change);
  if (holds(edited, to)) return edited;
  throw new Refusal(`${file} was left alone: "${path.at(-1)}" cannot be edited in place. Is it there twice?`);
}
