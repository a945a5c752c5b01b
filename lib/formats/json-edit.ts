// Edits of a JSON text that leave every other byte alone. The text must have parsed already.
import { findNodeAtLocation, type Node, parseTree, stripComments } from 'jsonc-parser';
import type { JsonPath } from './json-strings.ts';

export type { JsonPath };

const endOf = (node: Node): number => node.offset + node.length;

export const splice = (text: string, start: number, end: number, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);

/** A space takes the place of a byte-order mark, so that offsets stay. */
export const withoutMark = (text: string): string => text.replace(/^\uFEFF/, ' ');

/** Spaces take their place, so that a fault keeps its line. */
export const withoutComments = (text: string): string => stripComments(withoutMark(text), ' ');

export function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = parseTree(withoutMark(text));
  return tree && findNodeAtLocation(tree, [...path]);
}

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))?.[0] ?? '';

/** A file's step of indentation and its line end. Both are empty if it is all on one line. */
interface JsonStyle {
  unit: string;
  lineEnd: string;
}

function styleOf(text: string): JsonStyle {
  const oneLine = !text.trim().includes('\n') && /[^\s{}]/.test(text);
  const unit = oneLine ? '' : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ');
  return { unit, lineEnd: oneLine ? '' : text.includes('\r\n') ? '\r\n' : '\n' };
}

function render({ unit, lineEnd }: JsonStyle, value: unknown, indent: string): string {
  return JSON.stringify(value, undefined, unit).replaceAll('\n', lineEnd + indent);
}

// These read a gap between members, which holds only blanks, comments and a comma.
const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;
const commaIn = (gap: string): number => gap.replace(COMMENT, (text) => ' '.repeat(text.length)).indexOf(',');
const endsInLineComment = (gap: string): boolean => !`${gap}.`.replace(COMMENT, '').endsWith('.');

function withoutComma(gap: string): string {
  const comma = commaIn(gap);
  return comma === -1 ? gap : splice(gap, comma, comma + 1, '');
}

function addMember(
  text: string,
  parent: Node,
  key: string | number,
  value: unknown,
  style: JsonStyle,
): string {
  const { unit, lineEnd } = style;
  const outer = indentAt(text, parent.offset);
  const last = parent.children?.at(-1);
  const ownLine = last !== undefined && text.slice(parent.offset, last.offset).includes('\n');
  const indent = ownLine ? indentAt(text, last.offset) : outer + unit;
  const label = parent.type === 'object' ? `${JSON.stringify(key)}:${unit && ' '}` : '';
  const member = lineEnd + indent + label + render(style, value, indent);
  const [start, end] = [last ? endOf(last) : parent.offset + 1, endOf(parent) - 1];
  // A comment stays on the line that it is about.
  const tail = text.slice(start, end).trimEnd();
  if (!last && tail === '') return splice(text, start, end, member + lineEnd + outer);
  const added = commaIn(tail) === -1 ? `${last ? ',' : ''}${tail}${member}` : `${tail}${member},`;
  return splice(text, start, start + tail.length, added);
}

/** Sets a value, making the objects that lead to it. An index past the end of an array appends. */
export function setJson(original: string, path: JsonPath, value: unknown, style = styleOf(original)): string {
  const text = original.trim() === '' ? '{}\n' : original;
  const node = nodeAt(text, path);
  if (node) return splice(text, node.offset, endOf(node), render(style, value, indentAt(text, node.offset)));
  const [parentPath, key] = [path.slice(0, -1), path.at(-1) ?? ''];
  const parent = nodeAt(text, parentPath);
  if (parent?.type === (typeof key === 'number' ? 'array' : 'object'))
    return addMember(text, parent, key, value, style);
  if (parent)
    throw new TypeError(`Cannot set ${path.join('.')}: ${parentPath.join('.')} is of type ${parent.type}.`);
  return setJson(text, parentPath, typeof key === 'number' ? [value] : { [key]: value }, style);
}

/** Removes a key or an element, if it is there. It is the exact inverse of adding one with `setJson`. */
export function removeJson(text: string, path: JsonPath): string {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent?.children) return text;
  const index = parent.children.indexOf(member);
  const [previous, next] = [parent.children[index - 1], parent.children[index + 1]];
  const [start, end] = [previous ? endOf(previous) : parent.offset + 1, next?.offset ?? endOf(parent) - 1];
  const [before, after] = [text.slice(start, member.offset), text.slice(endOf(member), end)];
  const hasTrailingComma = !next && after.includes(',');
  if (!hasTrailingComma && !(before + after).includes('/'))
    return splice(text, start, end, previous ? after : next ? before : '');
  // One comma goes with the member, and every comment stays.
  const [head, rest] = commaIn(after) === -1 ? [withoutComma(before), after] : [before, withoutComma(after)];
  const needsLineEnd = endsInLineComment(head.trimEnd()) && !/^[ \t]*[\r\n]/.test(rest);
  return splice(text, start, end, (needsLineEnd ? head : head.trimEnd()) + rest);
}

/** Renames a key where it stands, if it is there. */
export function renameJsonKey(text: string, path: JsonPath, name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key ? splice(text, key.offset, endOf(key), JSON.stringify(name)) : text;
}

/** An object's text with each of its values replaced. */
function withValues(text: string, object: Node, valueFor: (name: string, value: Node) => string): string {
  let [result, at] = ['', object.offset];
  for (const { children: [key, value] = [] } of object.children ?? []) {
    if (!key || !value) continue;
    result += text.slice(at, value.offset) + valueFor(key.value as string, value);
    at = endOf(value);
  }
  return result + text.slice(at, endOf(object));
}

/**
 * One object of a large text, for many edits at the cost of one parse. Its values are kept apart, so that the
 * functions above only ever read one of them, or the outline in which a number stands for each.
 */
export class JsonMembers {
  readonly #style: JsonStyle;
  readonly #around: [before: string, after: string];
  #outline: string;
  readonly #values: { indent: string; text: string }[] = [];
  readonly #numbers = new Map<string, number>();

  /** The object is the value of the top-level `key`, and is made if it is missing. */
  constructor(original: string, key: string) {
    const found = nodeAt(original, [key]);
    const text = found?.type === 'object' ? original : setJson(original, [key], {});
    const object = (text === original ? found : nodeAt(text, [key]))!;
    this.#style = styleOf(text);
    this.#around = [text.slice(0, object.offset), text.slice(endOf(object))];
    const indentOf = (node: Node): string => (this.#style.lineEnd ? indentAt(text, node.offset) : '');
    this.#outline =
      indentOf(object) +
      withValues(text, object, (name, value) => {
        this.#numbers.set(name, this.#values.length);
        return `${this.#values.push({ indent: indentOf(value), text: text.slice(value.offset, endOf(value)) }) - 1}`;
      });
  }

  #valueOf(name: string): { indent: string; text: string } | undefined {
    return this.#values[this.#numbers.get(name) ?? -1];
  }

  /** A member's present value; undefined if there is none. */
  get(name: string): unknown {
    const value = this.#valueOf(name);
    return value && JSON.parse(value.text);
  }

  set(name: string, value: unknown): void {
    if (!this.#numbers.has(name)) {
      this.#numbers.set(name, this.#values.length);
      this.#outline = setJson(this.#outline, [name], this.#values.length, this.#style);
      // It was added as the last member.
      this.#values.push({ indent: indentAt(this.#outline, this.#outline.search(/\d\D*$/)), text: 'null' });
    }
    this.edit(name, (text, style) => setJson(text, [], value, style));
  }

  /** Edits the text of a member's value, as with `setJson`. */
  edit(name: string, change: (text: string, style: JsonStyle) => string): void {
    const value = this.#valueOf(name);
    if (value) value.text = change(value.indent + value.text, this.#style).trimStart();
  }

  /** Gives a member a name that is free, where it stands. */
  rename(name: string, free: string): void {
    const number = this.#numbers.get(name);
    if (number === undefined) return;
    this.#outline = renameJsonKey(this.#outline, [name], free);
    this.#numbers.delete(name);
    this.#numbers.set(free, number);
  }

  remove(name: string): void {
    if (this.#numbers.delete(name)) this.#outline = removeJson(this.#outline, [name]);
  }

  toString(): string {
    const valueFor = (_: string, { value }: Node): string => this.#values[value as number]!.text;
    return this.#around.join(withValues(this.#outline, nodeAt(this.#outline, [])!, valueFor));
  }
}
