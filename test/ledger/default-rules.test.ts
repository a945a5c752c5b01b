import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { mayBeSelected, selectBareCommand } from '../../lib/ledger/default-rules.ts';
import { selectCommand } from '../../lib/ledger/shell-rules.ts';
import { seeded } from '../support/property.ts';

test('the first look passes over everyday commands', () => {
  for (const command of ['git status', 'npm test && git commit -m "Fix it"'])
    assert.ok(!mayBeSelected(command));
});

test('and over none that the parser would select', () => {
  const commands = ['Bash(make deploy:*)', './bin/ship', 'git push --force', "tool 'a b'", 'up; down'];
  const lead = fc.constantFrom('', 'sudo ', 'ls && ', 'x=sh; ', 'eval ', 'sh -c ');
  const program = fc.constantFrom('git', 'g"i"t', 'make', '/opt/ship', "sh'ip'", 'tool', 'up');
  const word = fc.constantFrom(
    'push',
    'pu"sh"',
    'pu\\sh',
    'pu$x',
    "$'pus\\x68'",
    'pu{sh,}',
    'deploy',
    '--force',
    '"a b"',
    'log',
  );
  const config = fc.constantFrom(
    undefined,
    ...commands.map((rule) => ({ once: { tools: [], commands: [rule] } })),
  );
  let selected = 0;
  fc.assert(
    fc.property(lead, program, fc.array(word, { maxLength: 2 }), config, (start, name, words, rules) => {
      const command = start + [name, ...words].join(' ');
      if (!selectCommand(command, rules)) return;
      selected++;
      assert.ok(mayBeSelected(command, rules), command);
    }),
    seeded(1500),
  );
  assert.ok(selected > 30, `${selected} selected`);
});

test('a command of bare words gets the answer that the parser would give', () => {
  for (const command of [
    'git push',
    'git -C . push origin HEAD:main',
    'gh pr merge 7 --squash',
    'npm publish --tag=next',
  ]) {
    assert.ok(selectCommand(command));
    assert.deepEqual(selectBareCommand(command), selectCommand(command));
  }
  for (const command of ['git stash push', 'git push --dry-run', 'git push &', 'X=1 git push'])
    assert.equal(selectBareCommand(command), undefined);
  assert.equal(selectBareCommand('git push', { once: { tools: [], commands: [] } }), undefined);
});
