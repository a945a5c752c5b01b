import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { Shift } from '../paths/shift.ts';
import { type Root, statePath } from '../store/root.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { errorCode } from '../system/refusal.ts';
import { folderIdentity } from '../system/folder-identity.ts';

/** True the first time that it is asked about a move or a copy, and never again. */
export function isNews(root: Root, { from, to }: Shift): boolean {
  const name = createHash('sha256')
    .update(JSON.stringify([from, to, folderIdentity(to).born]))
    .digest('hex')
    .slice(0, 32);
  makePrivateFolder(statePath(root, 'told'));
  try {
    writeFileSync(statePath(root, 'told', name), '', { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}
