import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { Shift } from '../paths/shift.ts';
import { type Root, statePath } from '../store/root.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { errorCode } from '../system/refusal.ts';
import { folderIdentity } from '../system/folder-identity.ts';

/** Notes that the user is told of a move or a copy. Returns false if they had been already. */
export function markReported(root: Root, { from, to }: Shift): boolean {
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
