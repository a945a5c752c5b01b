import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, runClaude } from '../support/claude.ts';
import { createSandbox, repository } from '../support/sandbox.ts';
import { installTarball } from '../support/tarball.ts';

const TYPE_CHECKS = `
import { bindLocation, locate, type Ledger, Refusal, resolveLocation, storeLocation } from 'rootbound';
const path: string = resolveLocation(bindLocation(storeLocation(locate('/a/b', '/a')), '/copy'));
export const next: string | undefined = new Refusal(path).next;
// @ts-expect-error A verdict is not any string.
export const verdict: ReturnType<Ledger['verify']> = 'done';
`;

test("the manual's server compiles outside the repository, follows its caller and runs a call once", async (t) => {
  const box = createSandbox(t);
  const { command } = await installTarball(box);
  const compile = async (...args) => {
    const flags = ['--strict', '--module', 'nodenext', '--target', 'es2023', ...args];
    const result = await box.run(join(repository, 'node_modules/.bin/tsc'), flags, {
      cwd: box.path('tools'),
    });
    assert.equal(result.status, 0, result.stdout);
  };
  // Nothing else is installed yet, and the declarations are checked too: they must need no other package.
  await compile('--noEmit', box.write('tools/types.mts', TYPE_CHECKS));

  for (const name of ['@modelcontextprotocol', '@types', 'zod']) {
    fs.symlinkSync(join(repository, 'node_modules', name), box.path('tools/node_modules', name));
  }
  const [, source] = /```ts\n(.*?)```/s.exec(box.read(join(repository, 'docs/reference/library.md')));
  await compile('--types', 'node', '--skipLibCheck', box.write('tools/server.mts', source));

  const server = { command: process.execPath, args: [box.path('tools/server.mjs')] };
  box.write('home/.claude.json', JSON.stringify({ mcpServers: { releases: server } }));
  const app = box.repo('app');
  const feature = box.worktree(app, 'app/feature');
  await box.run(command, ['init']);
  const release = { name: 'mcp__releases__release', input: { tag: 'v1' } };
  const { calls } = await runClaude(box, { cwd: app, steps: [bash('cd feature'), release, release] });
  assert.equal(calls[1].result, `Released in ${feature} (call).\nrepo_root: ${feature}`);
  assert.equal(calls[2].isError, true);
  assert.equal(box.read('app/feature/RELEASES'), 'v1\n');
  assert.equal(fs.existsSync(join(app, 'RELEASES')), false);
});

test('the library exports exactly what its manual lists', async () => {
  const manual = fs.readFileSync(join(repository, 'docs/reference/library.md'), 'utf8');
  const listed = [...manual.matchAll(/^\| `(\w+)[(`].*\| (?:function|class) /gm)].map(([, name]) => name);
  assert.deepEqual(Object.keys(await import(join(repository, 'dist/lib/index.js'))), listed.sort());
});
