import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';
import { HARMLESS, LANDINGS, LEAKS } from './commands.ts';
import { createProject, mismatches } from './project.ts';

const project = createProject(createSandbox({ after }));

test('a command that changes another checkout is refused', async () => {
  assert.deepEqual(await mismatches(project, LEAKS, { refused: true, changed: true }), []);
});

test('a command that only seems to is let through', async () => {
  assert.deepEqual(await mismatches(project, HARMLESS, { refused: false, changed: false }), []);
});

test('landing work is let through', async () => {
  assert.deepEqual(await mismatches(project, LANDINGS, { refused: false, changed: true }), []);
});
