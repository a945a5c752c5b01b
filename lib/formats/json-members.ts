import { indentAt, type JsonStyle, nodeAt, render, setJson, styleOf } from './json-edit.ts';

interface Member {
  /** What stands between the comma and the key, between the key and the value, and after the value. */
  lead: string;
  key: string;
  colon: string;
  value: string;
  trail: string;
}

/**
 * One object of a large JSON text, cut into its members, so that many can be edited for the cost of one parse.
 * Every byte that is not edited stays.
 */
export class JsonMembers {
  readonly #style: JsonStyle;
  readonly #head: string;
  readonly #tail: string;
  readonly #outerIndent: string;
  /** What stands before the closing brace. */
  #closing: string;
  readonly #members = new Set<Member>();
  readonly #byName = new Map<string, Member>();

  /** The object is the value of the top-level `key`, and is made if it is missing. */
  constructor(original: string, key: string) {
    const found = nodeAt(original, [key]);
    const text = found?.type === 'object' ? original : setJson(original, [key], {});
    const { offset, length, children = [] } = (text === original ? found : nodeAt(text, [key]))!;
    this.#style = styleOf(text);
    this.#outerIndent = indentAt(text, offset);
    let at = offset + 1;
    for (const [index, property] of children.entries()) {
      const [name, value] = property.children as [typeof property, typeof property];
      const end = value.offset + value.length;
      const comma = index + 1 < children.length ? text.indexOf(',', end) : end;
      const member = {
        lead: text.slice(at, name.offset),
        key: text.slice(name.offset, name.offset + name.length),
        colon: text.slice(name.offset + name.length, value.offset),
        value: text.slice(value.offset, end),
        trail: text.slice(end, comma),
      };
      this.#members.add(member);
      this.#byName.set(name.value as string, member);
      at = index + 1 < children.length ? comma + 1 : end;
    }
    this.#head = text.slice(0, offset + 1);
    this.#closing = text.slice(at, offset + length - 1);
    this.#tail = text.slice(offset + length - 1);
  }

  /** A member's present value; undefined if there is none. */
  get(name: string): unknown {
    const member = this.#byName.get(name);
    return member && JSON.parse(member.value);
  }

  #indentOf({ lead }: Pick<Member, 'lead'>): string {
    return lead.includes('\n')
      ? lead.slice(lead.lastIndexOf('\n') + 1)
      : this.#outerIndent + this.#style.unit;
  }

  set(name: string, value: unknown): void {
    const { unit, lineEnd } = this.#style;
    const [first] = this.#members;
    const lead = lineEnd + this.#indentOf(first ?? { lead: '' });
    const member = this.#byName.get(name) ?? {
      lead,
      key: JSON.stringify(name),
      colon: `:${unit && ' '}`,
      value: '',
      trail: '',
    };
    if (!first) this.#closing = lineEnd + this.#outerIndent;
    member.value = render(this.#style, value, this.#indentOf(member));
    this.#members.add(member);
    this.#byName.set(name, member);
  }

  /** Edits the text of a member's value, as with `setJson`. */
  edit(name: string, change: (text: string, style: JsonStyle) => string): void {
    const member = this.#byName.get(name);
    if (member) member.value = change(this.#indentOf(member) + member.value, this.#style).trimStart();
  }

  /** Gives a member a name that is free, where it stands. */
  rename(name: string, free: string): void {
    const member = this.#byName.get(name);
    if (!member) return;
    member.key = JSON.stringify(free);
    this.#byName.delete(name);
    this.#byName.set(free, member);
  }

  remove(name: string): void {
    const member = this.#byName.get(name);
    if (!member) return;
    this.#byName.delete(name);
    this.#members.delete(member);
    if (this.#members.size === 0) this.#closing = '';
  }

  toString(): string {
    const members = [...this.#members].map(
      ({ lead, key, colon, value, trail }) => lead + key + colon + value + trail,
    );
    return this.#head + members.join(',') + this.#closing + this.#tail;
  }
}
