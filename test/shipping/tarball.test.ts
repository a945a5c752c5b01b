import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';
import { packTarball } from '../support/tarball.ts';
import { initProxyAndCarry } from './story.ts';

const shelf = createSandbox({ after });
let tarball: string;
before(async () => {
  tarball = await packTarball(shelf);
});

for (const [how, flags, command] of [
  ['locally', [], 'tools/node_modules/.bin/rootbound'],
  ['with --ignore-scripts', ['--ignore-scripts'], 'tools/node_modules/.bin/rootbound'],
  ['globally', ['--global', '--prefix', '.'], 'tools/bin/rootbound'],
] as const) {
  test(`the tarball, installed ${how}, runs init, the proxy and a carry`, async (t) => {
    const box = createSandbox(t);
    box.write('tools/package.json', '{}');
    const installed = await box.run('npm', ['install', '--offline', '--no-audit', ...flags, tarball], {
      cwd: box.path('tools'),
    });
    assert.equal(installed.status, 0, installed.stderr);
    await initProxyAndCarry(box, [box.path(command)]);
  });
}

test('npx runs init, the proxy and a carry from the tarball, and the launcher outlives its cache', async (t) => {
  const box = createSandbox(t);
  await initProxyAndCarry(box, ['npx', '--offline', '--yes', `file:${tarball}`]);
  fs.rmSync(box.path('home/.npm'), { recursive: true });
  const status = await box.run(box.path('home/.local/bin/rootbound'), ['status', '--check'], {
    cwd: box.path('moved'),
  });
  assert.equal(status.status, 0, status.stdout + status.stderr);
});
