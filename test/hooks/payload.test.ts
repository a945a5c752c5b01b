import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { HOOK_SCRIPTS } from '../../lib/agents/contract/events.ts';
import { LIMITS } from '../../lib/system/limits.ts';
import { seeded } from '../support/property.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

test('no payload makes a hook fail, stop a prompt, or write outside the state folders', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const odd = fc.oneof(
    fc.constantFrom('', '..', '../../x', '/', 'a/b', 'a\0b', '\u001B[2J', 'x'.repeat(5000)),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const mostly = (value: unknown) =>
    fc.oneof({ arbitrary: fc.constant(value), weight: 2 }, { arbitrary: odd, weight: 1 });
  const payload = fc.record({
    session_id: mostly('session'),
    agent_id: mostly(undefined),
    cwd: mostly(app),
    transcript_path: mostly(box.path('transcript.jsonl')),
    tool_name: fc.oneof(fc.constantFrom('Write', 'Bash', 'mcp__a__b'), odd),
    tool_use_id: mostly('toolu_1'),
    tool_input: fc.oneof(fc.record({ file_path: odd, command: odd }), odd),
  });
  const input = fc.oneof(
    { arbitrary: payload.map((value) => JSON.stringify(value)), weight: 6 },
    { arbitrary: fc.string(), weight: 1 },
  );
  const outside = () => fingerprint(box.dir, /^(home\/\.claude|app\/\.git)\/rootbound$/);
  const before = outside();
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...HOOK_SCRIPTS), input, async (name, text) => {
      const { status, stderr, reply } = await box.hook(name, {}, { input: text });
      assert.deepEqual(
        [status, stderr, reply.decision, reply.hookSpecificOutput?.permissionDecision],
        [0, '', undefined, undefined],
      );
      assert.doesNotMatch(reply.systemMessage ?? '', /[^\P{Cc}\n]|undefined|is not a function/u);
      assert.deepEqual(outside(), before);
    }),
    seeded(100),
  );
});

test('a payload over the limit is refused by name, and the call goes through', async (t) => {
  const box = createSandbox(t);
  const { status, reply } = await box.hook('pre-tool-use', {
    session_id: 'a',
    cwd: box.dir,
    big: 'x'.repeat(LIMITS.hookPayload),
  });
  assert.deepEqual(
    [status, reply],
    [0, { systemMessage: 'rootbound: The hook payload is larger than the limit of 64 MiB.' }],
  );
  assert.deepEqual(fs.readdirSync(box.config), []);
});
