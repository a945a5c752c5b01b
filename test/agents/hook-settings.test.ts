import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { ownHooks, settingsAsFound, withHooks } from '../../lib/agents/shared/hooks/hook-settings.ts';
import { wantedHooks } from '../../lib/agents/claude/hooks/setup.ts';

const wanted = wantedHooks({ path: '/config', env: {} }, { launcher: '/config/rootbound/bin/hook' });
const userHook = (command) => ({ type: 'command', command });

test("putting the hooks in and taking them out gives back the user's very bytes", () => {
  const groups = fc.array(fc.record({ hooks: fc.array(fc.string().map(userHook), { maxLength: 2 }) }), {
    maxLength: 2,
  });
  const hooks = fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'Notification'), groups);
  const settings = fc.record({ model: fc.jsonValue(), hooks, env: fc.string() }, { requiredKeys: ['model'] });
  const saved = fc
    .tuple(settings, fc.constantFrom(0, 2, 4, '\t'), fc.constantFrom('\n', '\r\n'), fc.boolean())
    .map(([value, indent, end, mark]) =>
      `${mark ? '\uFEFF' : ''}${JSON.stringify(value, undefined, indent)}\n`.replaceAll('\n', end),
    );
  fc.assert(
    fc.property(saved, (text) => {
      const { keys } = settingsAsFound(text, 'settings.json');
      const installed = withHooks(text, 'settings.json', wanted, keys);
      assert.deepEqual(ownHooks(installed, 'settings.json'), wanted);
      assert.equal(withHooks(installed, 'settings.json', wanted, keys), installed);
      assert.equal(withHooks(installed, 'settings.json', {}, keys), text);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("an upgrade drops old entries, and keeps a user's hook that shares their group or names rootbound", () => {
  const old = userHook(wanted.Stop[0].hooks[0].command.replace(/stop$/, 'retired'));
  const mine = [userHook('rootbound prune'), userHook('cat ~/.claude/rootbound/bin/hook')];
  const text = JSON.stringify({ hooks: { Stop: [{ hooks: [old, ...mine] }], Setup: [{ hooks: [old] }] } });
  assert.deepEqual(JSON.parse(withHooks(text, 'settings.json', wanted, [])).hooks, {
    ...wanted,
    Stop: [{ hooks: mine }, ...wanted.Stop],
  });
});

test('a key that is written twice is refused, since the client would not see the edit', () => {
  assert.throws(() => withHooks('{"hooks":{},"hooks":{}}', 'settings.json', wanted, []), /twice/);
});
