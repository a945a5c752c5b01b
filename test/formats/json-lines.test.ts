import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { agents } from '../../lib/agents/index.ts';
import { linesBackward, linesForward, withOpenFile } from '../../lib/formats/json-lines.ts';
import { seeded } from '../support/property.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, codexSession, piSession } from '../support/stores.ts';

test('lines are found from either end, wherever the reads happen to cut them', (t) => {
  const box = createSandbox(t);
  const line = fc.oneof(
    fc.record({ key: fc.constantFrom('wanted', 'other'), fill: fc.constantFrom(0, 7, 8180, 16_384, 70_000) }),
    fc.constantFrom('', '\r', '{"wanted": "torn', '["wanted"]'),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 12 }), fc.constantFrom('', '\n'), (specs, end) => {
      const lines = specs.map((spec, index) =>
        typeof spec === 'string' ? spec : { fill: 'é'.repeat(spec.fill), [spec.key]: index },
      );
      const file = box.write(
        'lines',
        lines.map((each) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n') + end,
      );
      const wanted = lines.filter((each) => typeof each === 'object' && 'wanted' in each);
      withOpenFile(file, (open) => {
        assert.deepEqual([...linesForward(open, 'wanted')], wanted);
        assert.deepEqual([...linesBackward(open, 'wanted')], wanted.toReversed());
      });
    }),
    seeded(200),
  );
});

test('no transcript line, whatever it holds, breaks a scan or gives a session a cwd that is no path', (t) => {
  const box = createSandbox(t);
  const files = [claudeSession, piSession, codexSession].map((make) => make(box, box.dir).transcript);
  const keys = [
    'type',
    'cwd',
    'id',
    'relocatedCwd',
    'worktreeSession',
    'worktreePath',
    'payload',
    'message',
    'content',
    'role',
    'version',
    'customTitle',
  ];
  const words = fc.constantFrom(
    'user',
    'relocated',
    'worktree-state',
    'session',
    'session_meta',
    'turn_context',
    '/a',
    'a',
    '/\0',
  );
  const { line } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, words, fc.jsonValue({ maxDepth: 1 }), tie('line')),
    line: fc.dictionary(fc.constantFrom(...keys), tie('value')),
  }));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 4 }), (lines) => {
      for (const file of files) box.write(file, lines.map((each) => `${JSON.stringify(each)}\n`).join(''));
      const sessions = agents.flatMap((agent) => agent.sessions.list(box.root));
      assert.equal(sessions.length, 3);
      for (const { cwd, unreadable } of sessions) {
        assert.ok(cwd === undefined ? unreadable.startsWith('it') : /^\/[^\0]*$/.test(cwd), unreadable);
      }
      for (const agent of agents) for (const each of lines) agent.sessions.recognise?.kindOf(each as never);
    }),
    seeded(300),
  );
});
