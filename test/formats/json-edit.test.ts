import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { removeJson, setJson } from '../../lib/formats/json-edit.ts';
import { seeded } from '../support/property.ts';

test('a key that is set reads back, and removing it gives back the very bytes', () => {
  const object = fc.dictionary(fc.constantFrom('a', 'b', 'é"'), fc.jsonValue({ maxDepth: 2 }));
  const style = fc.tuple(
    fc.constantFrom('', '\uFEFF'),
    fc.constantFrom('', '  ', '    ', '\t'),
    fc.constantFrom('\n', '\r\n'),
  );
  fc.assert(
    fc.property(object, fc.jsonValue({ maxDepth: 2 }), style, (original, value, [mark, indent, lineEnd]) => {
      const text = mark + `${JSON.stringify(original, undefined, indent)}\n`.replaceAll('\n', lineEnd);
      const edited = setJson(text, ['new', 'key'], value);
      assert.equal(
        JSON.stringify(JSON.parse(edited.trim())),
        JSON.stringify({ ...original, new: { key: value } }),
      );
      assert.equal(removeJson(edited, ['new']), text);
    }),
    seeded(300),
  );
});

const gap = fc.constantFrom(
  '',
  ' ',
  '\n  ',
  ' // a, b\n  ',
  '\r\n// c */ \r\n',
  '/* d, // */',
  '\n/* e */\n',
);
/** A list of the numbers from 0, with comments anywhere and perhaps a trailing comma. */
const commented = fc
  .tuple(fc.array(fc.tuple(gap, gap), { maxLength: 3 }), fc.boolean(), gap)
  .map(([members, trailing, end]) => ({
    length: members.length,
    text: `[${members.map(([a, b], index) => a + index + b).join()}${trailing && members.length > 0 ? ',' : ''}${end}]`,
  }));

function parsed(text: string) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: /,(\s|\/\/.*\r?\n|\/\*.*?\*\/)*\]$/.test(text) });
  assert.deepEqual(errors, [], text);
  return value;
}

test('comments and a trailing comma survive an element that is added, and any that is removed', () => {
  const comments = (text: string) => text.match(/\/\/.*\S|\/\*.*?\*\//g);
  fc.assert(
    fc.property(commented, ({ text, length }) => {
      const added = setJson(text, [length], 'new');
      assert.deepEqual(parsed(added), [...parsed(text), 'new']);
      if (!/^\[\s+\]$/.test(text)) assert.equal(removeJson(added, [length]), text);
      for (let index = 0; index < length; index++) {
        const removed = removeJson(text, [index]);
        assert.deepEqual(parsed(removed), parsed(text).toSpliced(index, 1));
        assert.deepEqual(comments(removed), comments(text));
      }
    }),
    seeded(1000),
  );
});
