// Edits of a JSON text that leave every other byte alone. The text must have parsed already.
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import type { JsonPath } from './json-strings.ts';

export type { JsonPath };

const endOf = (node: Node): number => node.offset + node.length;

export const splice = (text: string, start: number, end: number, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);

export function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = parseTree(text.replace(/^\uFEFF/, ' '));
  return tree && findNodeAtLocation(tree, [...path]);
}

export const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))?.[0] ?? '';

/** A file's step of indentation and its line end. Both are empty if it is all on one line. */
export interface JsonStyle {
  unit: string;
  lineEnd: string;
}

export function styleOf(text: string): JsonStyle {
  const oneLine = !text.trim().includes('\n') && /[^\s{}]/.test(text);
  const unit = oneLine ? '' : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ');
  return { unit, lineEnd: oneLine ? '' : text.includes('\r\n') ? '\r\n' : '\n' };
}

export function render({ unit, lineEnd }: JsonStyle, value: unknown, indent: string): string {
  return JSON.stringify(value, undefined, unit).replaceAll('\n', lineEnd + indent);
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
  if (last) return splice(text, endOf(last), endOf(last), `,${member}`);
  return splice(text, parent.offset + 1, endOf(parent) - 1, member + lineEnd + outer);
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
  if (previous) return splice(text, endOf(previous), endOf(member), '');
  return next
    ? splice(text, member.offset, next.offset, '')
    : splice(text, parent.offset + 1, endOf(parent) - 1, '');
}
