// JSON with comments, and TOML, as far as an edit in place has to know them.
import { type Node, parse as parseJsonc, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { Refusal } from '../system/refusal.ts';
import { nodeAt, withoutMark } from './json-edit.ts';
import { isRecord } from './json.ts';
import { findTomlMember, parseToml } from './toml.ts';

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

export interface TextSyntax {
  /** Throws a `Refusal` that names the line. */
  parse(text: string, file: string): Record<string, unknown>;
  find(text: string, path: readonly string[]): Member | undefined;
  /** What stands before the value of a new key. */
  label(key: string): string;
}

const spanOf = ({ offset, length }: Node): Span => ({ start: offset, end: offset + length });

export const jsonSyntax: TextSyntax = {
  parse(text, file) {
    const errors: ParseError[] = [];
    const options = { allowTrailingComma: true, allowEmptyContent: true };
    const value: unknown = parseJsonc(withoutMark(text), errors, options) ?? {};
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split('\n').length;
      throw new Refusal(
        `${file} is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`,
      );
    }
    if (!isRecord(value)) throw new Refusal(`${file} does not hold a JSON object.`);
    return value;
  },
  find(text, path) {
    const node = nodeAt(text, path);
    const items = node?.children?.map(spanOf) ?? [];
    return (
      node?.parent && { ...spanOf(node.parent), keyPrefix: '', value: spanOf(node), items, isInline: true }
    );
  },
  label: (key) => `"${key}": `,
};

const tomlSyntax: TextSyntax = { parse: parseToml, find: findTomlMember, label: (key) => `${key} = ` };

export const SYNTAXES = { json: jsonSyntax, toml: tomlSyntax };
