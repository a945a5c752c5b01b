import assert from 'node:assert/strict';
import { test } from 'node:test';
import { selectCommand } from '../../lib/ledger/shell-rules.ts';

const needsSlot = (command) => selectCommand(command) !== undefined;

test('an unknown wrapper hides no command from the ledger', () => {
  const commands = ['rtk git push', 'mise exec -- git push', 'op run --env-file .env -- npm publish'];
  assert.deepEqual(commands.filter(needsSlot), commands);
});

test('text, and a command for another machine, need no slot', () => {
  const commands = ['notify "git push"', 'man git push', 'ssh host git push', 'rtk docker exec app git push'];
  assert.deepEqual(commands.filter(needsSlot), []);
});
