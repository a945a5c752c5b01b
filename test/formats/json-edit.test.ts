import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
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
