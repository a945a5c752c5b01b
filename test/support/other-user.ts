import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { repository, type Sandbox } from './sandbox.ts';

export const asRoot = { skip: process.getuid() !== 0 && 'needs root' };

/** Hands a sandbox and more folders to a user who is not root, and runs rootbound as that user. */
export function otherUser(box: Sandbox, ...folders: string[]) {
  for (const name of ['bin', 'dist', 'package.json'])
    fs.cpSync(join(repository, name), box.path('package', name), { recursive: true });
  fs.copyFileSync(process.execPath, box.path('package/node'));
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) execFileSync('chown', ['-R', '65534:65534', box.dir, ...folders]);
  const node = fs.existsSync(join(process.execPath, '../../lib/libuv.so'))
    ? process.execPath
    : box.path('package/node');
  return (...words: string[]) =>
    spawnSync(node, [box.path('package/bin/rootbound'), ...words], {
      ...user,
      cwd: box.dir,
      env: box.env,
      encoding: 'utf8',
    });
}
