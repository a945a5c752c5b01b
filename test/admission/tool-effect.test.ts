import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deletedArguments, toolEffect } from '../../lib/admission/tool-effect.ts';

const effectOf = (name: string, annotations = {}, lists = {}) =>
  toolEffect({ name, annotations }, { writes: [], reads: [], ...lists });

test('a name counts as a writer only if it plainly says so', () => {
  const writers = `write_file replace_symbol_body deleteLines insert_after_symbol create_text_file rename-symbol
    MOVE_FILE apply_patch git_commit search_replace find_and_replace create_directory edit_block writefile`;
  for (const name of writers.split(/\s+/)) assert.equal(effectOf(name), 'writes', name);
  const others = `read_file find_symbol create_issue get_edit_history preview_edit list_removed str_replace_editor
    rename_dry_run credit_card commit_info check_patch search execute`;
  for (const name of others.split(/\s+/)) assert.equal(effectOf(name), 'unknown', name);
});

test('annotations and lists overrule the name', () => {
  assert.equal(effectOf('write_file', { readOnlyHint: true }), 'reads');
  assert.equal(effectOf('write_file', {}, { reads: ['write_file'] }), 'reads');
  assert.equal(effectOf('run', {}, { writes: ['run'] }), 'writes');
  assert.equal(effectOf('run', { readOnlyHint: false }), 'writes');
});

test('a tool deletes a path only if its name says so of a whole file or folder', () => {
  const deleted = (name: string, args) => Object.values(deletedArguments(name, args));
  assert.deepEqual(deleted('delete_file', { path: 'a', repo_root: '/app' }), ['a']);
  assert.deepEqual(deleted('removeDirectories', { paths: ['a'] }), [['a']]);
  assert.deepEqual(deleted('move_file', { source: 'a', destination: 'b' }), ['a']);
  for (const name of ['delete_lines', 'rename_symbol', 'write_file', 'remove_import_from_file'])
    assert.deepEqual(deleted(name, { path: 'a', source: 'b' }), [], name);
});
