// agent-comms' JSON holds numbers that JavaScript cannot, so it is read as a tree of passages and never rewritten.
import { type Node, parseTree } from 'jsonc-parser';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import { describeError, Refusal } from '../../system/refusal.ts';

export type Keys = (string | number)[];

/** The text of one value, before and after. */
export interface Edit {
  keys: Keys;
  before: string;
  after: string;
}

export class JsonDocument {
  readonly file: string;
  readonly text: string;
  readonly #top: Node | undefined;
  readonly #members = new Map<Node, Map<string | number, Node>>();

  constructor(file: string, text: string) {
    const json = text.replace(/^\uFEFF/, ' ');
    try {
      JSON.parse(json);
      this.#top = parseTree(json);
    } catch (error) {
      throw new Refusal(`${file} is not valid JSON: ${describeError(error)}`);
    }
    this.file = file;
    this.text = text;
  }

  static read(file: string): JsonDocument | undefined {
    const text = readText(file, LIMITS.dataFile);
    return text === undefined ? undefined : new JsonDocument(file, text);
  }

  #membersOf(node: Node): Map<string | number, Node> {
    let members = this.#members.get(node);
    if (members) return members;
    members = new Map();
    for (const [index, child] of (node.children ?? []).entries()) {
      const [name, value = child] = child.type === 'property' ? (child.children ?? []) : [];
      const key = name ? (name.value as string) : index;
      if (members.has(key)) throw new Refusal(`${this.file} has the key "${key}" twice in one object.`);
      members.set(key, value);
    }
    this.#members.set(node, members);
    return members;
  }

  at(keys: Keys): Node | undefined {
    return keys.reduce((node, key) => node && this.#membersOf(node).get(key), this.#top);
  }

  /** The refusal of a shape that is not known. */
  unexpected(keys: Keys, expected: string): Refusal {
    const place = keys.length > 0 ? `"${keys.join('.')}"` : 'the content';
    return new Refusal(`${this.file}: ${place} must be ${expected}. rootbound does not know this layout.`);
  }

  expect(keys: Keys, type: Node['type']): Node {
    const node = this.at(keys);
    if (node?.type !== type) throw this.unexpected(keys, `of type ${type}`);
    return node;
  }

  /** The keys of each member of an object or an array. */
  children(keys: Keys, type: 'object' | 'array'): Keys[] {
    return [...this.#membersOf(this.expect(keys, type)).keys()].map((key) => [...keys, key]);
  }

  absolutePath(keys: Keys): string {
    const path = this.expect(keys, 'string').value as string;
    if (!path.startsWith('/') || path.includes('\0')) throw this.unexpected(keys, 'an absolute path');
    return path;
  }

  /** A value as it is written. */
  passage(keys: Keys): string | undefined {
    const node = this.at(keys);
    return node && this.text.slice(node.offset, node.offset + node.length);
  }

  edit(keys: Keys, after: string): Edit {
    return { keys, before: this.passage(keys) ?? '', after };
  }

  /** The text with these edits made. A value that no longer reads as `before` stays as it is. */
  edited(edits: Edit[]): string {
    const due = edits.flatMap(({ keys, before, after }) => {
      const node = this.at(keys);
      return node && this.passage(keys) === before ? [{ ...node, after }] : [];
    });
    let [text, end] = ['', 0];
    for (const { offset, length, after } of due.sort((a, b) => a.offset - b.offset)) {
      text += this.text.slice(end, offset) + after;
      end = offset + length;
    }
    return text + this.text.slice(end);
  }
}
