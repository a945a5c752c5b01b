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
    ['{"editGuard": null}', /"editGuard" must be an object, not null/],
    ['{"__proto__": {"mode": "off"}}', /"__proto__" is not a known key/],
    ['{"saves": {"keep": "14"}}', /"saves.keep" must be a number of days/],
    ['{"saves": {"maxSize": "lots"}}', /"saves.maxSize" must be/],
    ['{"version": 2}', /format version 2/],
    [' '.repeat(2 ** 20 + 1), /larger than the limit of 1 MiB/],
  ] as const) {
    assert.equal(mode(content), 'deny');
    const [warning, ...more] = readConfig(box.root, box.dir).warnings;
    assert.match(warning, cause);
    assert.match(warning, /default/);
    assert.deepEqual(more, []);
  }
});

test('a bad value, or a bad file, leaves the settings beside it in force', (t) => {
  const box = createSandbox(t);
  box.write('home/.claude/rootbound/config.json', '{"once": {"tools": ["send"]},}');
  box.write('.rootbound.json', '{"editGuard": {"mode": "ask", "shell": "no", "alow": []}, "more": 1}');
  const { editGuard, once, warnings } = readConfig(box.root, box.dir);
  assert.deepEqual([editGuard, once], [{ mode: 'ask', allow: [], shell: true }, { tools: [] }]);
  assert.equal(warnings.length, 4);
});

test('durations and sizes are read as people type them', (t) => {
  const box = createSandbox(t);
  const read = (saves: object) => {
    box.write('.rootbound.json', JSON.stringify({ saves }));
    return readConfig(box.root, box.dir).saves;
  };
  const day = 86_400_000;
  assert.deepEqual(read({}), { enabled: true, keep: 14 * day, maxSize: 1e9, exclude: [] });
  assert.deepEqual(
    [2, '2d', '2 days', '48h'].map((keep) => read({ keep }).keep / day),
    [2, 2, 2, 2],
  );
  const sizes = [1500, '1500B', '1.5 kB', '2GB', '2g', '1MiB'].map((maxSize) => read({ maxSize }).maxSize);
  assert.deepEqual(sizes, [1500, 1500, 1500, 2e9, 2e9, 2 ** 20]);
});
