import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readConfig } from '../../lib/store/config.ts';
import { createSandbox } from '../support/sandbox.ts';

test("a project's settings override the root's key by key, in its worktrees too", (t) => {
  const box = createSandbox(t);
  const worktree = box.worktree(box.repo('app'), 'tree');
  box.write('home/.claude/rootbound/config.json', '{"editGuard": {"mode": "ask", "allow": ["a"]}}');
  box.write('app/.rootbound.json', '{"editGuard": {"allow": ["b"]}}');
  assert.deepEqual(readConfig(box.root, worktree).editGuard, { mode: 'ask', allow: ['b'], shell: true });
});

test('a file as people save it reads like a clean one, or the message names the cause', (t) => {
  const box = createSandbox(t);
  const clean = '{\n"editGuard": {"mode": "off"}\n}\n';
  const mode = (content: string | Buffer) => {
    box.write('.rootbound.json', content);
    return readConfig(box.root, box.dir).editGuard.mode;
  };
  assert.deepEqual([clean, `\uFEFF${clean}`, clean.replaceAll('\n', '\r\n'), '', ' \r\n'].map(mode), [
    'off',
    'off',
    'off',
    'deny',
    'deny',
  ]);
  for (const [content, cause] of [
    [Buffer.from(`\uFEFF${clean}`, 'utf16le'), /is not UTF-8/],
    [`// mine\n${clean}`, /is not valid JSON/],
    ['\n{\n"once": {},\n}', /is not valid JSON: .* on line 4\./],
    ['[]', /does not hold a JSON object/],
    ['{"editguard": {}}', /"editguard" is not a known key/],
    ['{"editGuard": {"mode": "no"}}', /"editGuard.mode" must be .*"deny".*, not "no"/],
    ['{"version": 2}', /format version 2/],
    [' '.repeat(2 ** 20 + 1), /larger than the limit of 1 MiB/],
  ] as const) {
    assert.throws(() => mode(content), cause);
  }
});
