import assert from 'node:assert/strict';
import { test } from 'node:test';
import { JsonMembers, removeJson, renameJsonKey, setJson } from '../../lib/formats/json-edit.ts';
import { findTomlMember, renameTomlKeys } from '../../lib/formats/toml.ts';

test('a TOML key is renamed wherever it is written, and nowhere else', () => {
  for (const spell of [
    (key) => `[projects."${key}"] # "/a"\nx = 1\n[projects."${key}".more]\n"/a" = 2\n[other."/a"]\n`,
    (key) => `\uFEFFnote = """\n[projects."/a"]\n"""\nprojects = { '${key}' = { x = 1 }, "/c" = {} }\r\n`,
    (key) => `[projects]\n"${key}".x = 1 # 🙂\n"${key}".y = 2\n`,
  ])
    assert.equal(renameTomlKeys(spell('/a'), ['projects'], new Map([['/a', '/b']])), spell('/b'));
});

test('a TOML value is found by its offsets, after characters of any width', () => {
  const text = '# 🙂\r\n[servers]\r\ndb.args = [\r\n  "é", # one\r\n  \'🙂\',\r\n]\r\n';
  const { items, keyPrefix, isInline } = findTomlMember(text, ['servers', 'db', 'args']);
  assert.deepEqual(
    [items.map(({ start, end }) => text.slice(start, end)), keyPrefix, isInline],
    [['"é"', "'🙂'"], 'db.', false],
  );
});

test('many edits of one JSON object give the text that single edits give', () => {
  const value = { before: 1, projects: { '/a': { x: [1] }, '/b': { y: 2 }, '/c': {} }, after: [] };
  const tabs = JSON.stringify(value, undefined, '\t');
  for (const text of [
    JSON.stringify(value),
    JSON.stringify(value, undefined, 2),
    tabs.replaceAll('\n', '\r\n'),
  ]) {
    const members = new JsonMembers(text, 'projects');
    members.rename('/a', '/d');
    members.remove('/b');
    members.set('/e2', { z: { deep: true } });
    members.edit('/d', (own, style) => setJson(own, ['w'], [3], style));
    let single = removeJson(renameJsonKey(text, ['projects', '/a'], '/d'), ['projects', '/b']);
    single = setJson(
      setJson(single, ['projects', '/e2'], { z: { deep: true } }),
      ['projects', '/d', 'w'],
      [3],
    );
    assert.equal(members.toString(), single);
  }
});
