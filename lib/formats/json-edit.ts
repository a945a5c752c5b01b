// Edits of a JSON text that leave every other byte alone. The text must have parsed already.
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';

export type JsonPath = readonly (string | number)[];

const endOf = (node: Node): number => node.offset + node.length;

const splice = (text: string, start: number, end: number, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);

function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = parseTree(text.replace(/^\uFEFF/, ' '));
  return tree && findNodeAtLocation(tree, [...path]);
}

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))?.[0] ?? '';

function styleOf(text: string): { unit: string; lineEnd: string } {
  const oneLine = !text.trim().includes('\n') && /[^\s{}]/.test(text);
  const unit = oneLine ? '' : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ');
  return { unit, lineEnd: oneLine ? '' : text.includes('\r\n') ? '\r\n' : '\n' };
}

function render(text: string, value: unknown, indent: string): string {
  const { unit, lineEnd } = styleOf(text);
  return JSON.stringify(value, undefined, unit).replaceAll('\n', lineEnd + indent);
}

function addMember(text: string, parent: Node, key: string | number, value: unknown): string {
  const { unit, lineEnd } = styleOf(text);
  const outer = indentAt(text, parent.offset);
  const last = parent.children?.at(-1);
  const ownLine = last !== undefined && text.slice(parent.offset, last.offset).includes('\n');
  const indent = ownLine ? indentAt(text, last.offset) : outer + unit;
  const label = parent.type === 'object' ? `${JSON.stringify(key)}:${unit && ' '}` : '';
  const member = lineEnd + indent + label + render(text, value, indent);
  if (last) return splice(text, endOf(last), endOf(last), `,${member}`);
  return splice(text, parent.offset + 1, endOf(parent) - 1, member + lineEnd + outer);
}

/** Sets a value, making the objects that lead to it. An index past the end of an array appends. */
export function setJson(original: string, path: JsonPath, value: unknown): string {
  const text = original.trim() === '' ? '{}\n' : original;
  const node = nodeAt(text, path);
  if (node) return splice(text, node.offset, endOf(node), render(text, value, indentAt(text, node.offset)));
  const [parentPath, key] = [path.slice(0, -1), path.at(-1) ?? ''];
  const parent = nodeAt(text, parentPath);
  if (parent?.type === (typeof key === 'number' ? 'array' : 'object'))
    return addMember(text, parent, key, value);
  if (parent)
    throw new TypeError(`Cannot set ${path.join('.')}: ${parentPath.join('.')} is of type ${parent.type}.`);
  return setJson(text, parentPath, typeof key === 'number' ? [value] : { [key]: value });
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

/** Renames a key where it stands. */
export function renameJsonKey(text: string, path: JsonPath, name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key ? splice(text, key.offset, endOf(key), JSON.stringify(name)) : text;
}
