import { mkdirSync, rmdirSync, statSync } from 'node:fs';
import { pause } from './process.ts';
import { errorCode, Refusal, unlessMissing } from './refusal.ts';

/** Claude Code refreshes a lock that it holds, and takes over one that is about this old. */
const ABANDONED_AFTER_MS = 10_000;

/** Works on a file under the lock that Claude Code uses for its shared files: a folder named `<file>.lock`. */
export function withFolderLock<T>(file: string, work: () => T): T {
  const lock = `${file}.lock`;
  const deadline = Date.now() + 3 * ABANDONED_AFTER_MS;
  for (;;) {
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
    const refreshed = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - refreshed > ABANDONED_AFTER_MS) unlessMissing(() => rmdirSync(lock));
    else if (Date.now() > deadline) throw new Refusal(`Another program keeps ${lock} locked. Try again.`);
    else pause(20);
  }
  try {
    return work();
  } finally {
    unlessMissing(() => rmdirSync(lock));
  }
}
