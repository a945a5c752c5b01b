// Each command is judged and then really run, so a wrong label fails as a wrong verdict does.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { createSandbox } from '../support/sandbox.ts';
import { HARMLESS, LANDINGS, LEAKS } from './commands.ts';
import { createProject } from './project.ts';

const project = createProject(createSandbox({ after }));
const untouched = project.others();

async function mismatches(commands: string[], expected: { refused: boolean; changed: boolean }) {
  const found = [];
  for (const command of commands) {
    const verdict = await project.guard(command);
    const { stderr } = await project.run(command);
    const actual = {
      refused: verdict !== undefined,
      changed: !isDeepStrictEqual(project.others(), untouched),
    };
    if (!isDeepStrictEqual(actual, expected)) found.push({ command, ...actual, stderr, ...verdict });
    project.reset();
  }
  return found;
}

test('a command that changes another checkout is refused', async () => {
  assert.deepEqual(await mismatches(LEAKS, { refused: true, changed: true }), []);
});

test('a command that only seems to is let through', async () => {
  assert.deepEqual(await mismatches(HARMLESS, { refused: false, changed: false }), []);
});

test('landing work is let through', async () => {
  assert.deepEqual(await mismatches(LANDINGS, { refused: false, changed: true }), []);
});
