import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { repository, type Sandbox } from './sandbox.ts';

/** Packs the package as it is built. It packs a copy, since npm would rebuild dist/ under the other tests. */
export async function packTarball(box: Sandbox) {
  const manifest = JSON.parse(fs.readFileSync(join(repository, 'package.json'), 'utf8'));
  delete manifest.scripts.prepare;
  box.write('packed/package.json', JSON.stringify(manifest));
  for (const name of [...manifest.files, 'LICENSE', 'README.md']) {
    fs.cpSync(join(repository, name), box.path('packed', name), { recursive: true });
  }
  const packed = await box.run('npm', ['pack', '--json', '--offline'], { cwd: box.path('packed') });
  assert.equal(packed.status, 0, packed.stderr);
  return box.path('packed', JSON.parse(packed.stdout)[0].filename);
}

/** Installs the packed tarball in a folder of its own, and gives the installed package's folder and command. */
export async function installTarball(box: Sandbox, flags: string[] = []) {
  const tarball = await packTarball(box);
  box.write('tools/package.json', '{}');
  const installed = await box.run('npm', ['install', '--offline', '--no-audit', ...flags, tarball], {
    cwd: box.path('tools'),
  });
  assert.equal(installed.status, 0, installed.stderr);
  return {
    tarball,
    folder: box.path('tools/node_modules/rootbound'),
    command: box.path('tools/node_modules/.bin/rootbound'),
  };
}
