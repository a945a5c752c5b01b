import { readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';
import { recordsFolder } from './cwd-records.ts';
import type { Root } from './root.ts';

/**
 * With the plugin and `init` both in place every hook runs twice. The first install that has something to
 * say to a client's session does all the talking. A symlink is made whole or not at all, so it needs no lock.
 */
export function claimVoice(
  root: Root,
  sessionId: string,
  client: number | undefined,
  origin: string,
): boolean {
  if (!isPlainName(sessionId)) return true;
  const claim = join(recordsFolder(root), `${sessionId}+@voice-${client ?? 0}`);
  try {
    symlinkSync(origin, claim);
    return true;
  } catch (error) {
    return errorCode(error) !== 'EEXIST' || readlinkSync(claim) === origin;
  }
}
