import { readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';
import { type Caller, recordsFolder } from './cwd-records.ts';
import type { Root } from './root.ts';

/**
 * With the plugin and `init` both in place every hook runs twice. The first install that has a message for
 * a session claims its output, and the other then prints none.
 * A symlink is made whole or not at all, so it needs no lock.
 */
export function claimHookOutput(
  root: Root,
  { caller: { sessionId }, client, install }: { caller: Caller; client: number | undefined; install: string },
): boolean {
  if (!isPlainName(sessionId)) return true;
  const claim = join(recordsFolder(root), `${sessionId}+@voice-${client ?? 0}`);
  try {
    symlinkSync(install, claim);
    return true;
  } catch (error) {
    return errorCode(error) !== 'EEXIST' || readlinkSync(claim) === install;
  }
}
