// A plain `init` in a home that release 0.2.0 set up.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { claudeProjects } from '../support/stores.ts';
import { unpack } from './unpack.ts';

test('an upgrade from 0.2.0 gets the new defaults, wraps nothing twice, and leaves only trust to the user', async (t) => {
  const { box, ids } = unpack(t, 'release-0.2.0.tar.gz');
  const cwd = box.path('shop');
  const wrapped = () => [
    claudeProjects(box)[cwd].mcpServers,
    JSON.parse(box.read('home/.gemini/settings.json')).mcpServers,
  ];
  const before = wrapped();
  const codexHooks = () => JSON.parse(box.read('home/.codex/hooks.json')).hooks;
  const trusted = codexHooks();
  box.write('home/.pi/agent/mcp.json', '{"mcpServers":{"files":{"command":"files"}}}');

  const { steps, notes } = await box.json(['init'], { cwd });
  const changed = steps.filter((step) => step.changed).map(({ what }) => what);
  for (const what of [
    'launcher',
    'proxy for files (pi)',
    'cleanupPeriodDays',
    'general.sessionRetention.maxAge',
    'git hooks',
  ])
    assert.ok(changed.includes(what), what);
  assert.deepEqual(wrapped(), before);
  assert.match(notes.join('\n'), /Codex skips .* until you trust them/);
  for (const [event, groups] of Object.entries<unknown[]>(trusted))
    assert.deepEqual(codexHooks()[event].slice(0, groups.length), groups, 'what was trusted stays so');

  const { findings } = await box.json(['status'], { cwd });
  const install = findings.filter(
    ({ topic, level }) => /hooks|launcher|servers/.test(topic) && level !== 'ok',
  );
  assert.deepEqual(
    install.map(({ next }) => next),
    ['codex'],
  );
  assert.equal((await box.json(['bind', '--session', ids[1]], { cwd })).worktree, box.path('far-app'));
  assert.equal((await box.json(['init'], { cwd })).changed, false);
});
