import { mkdirSync, rmdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pause } from './process.ts';
import { childProcess, SYSTEM_PATH } from './programs.ts';
import { errorCode, Refusal, unlessMissing } from './refusal.ts';

/** Claude Code refreshes a lock that it holds, and takes over one that is about this old. */
const ABANDONED_AFTER_MS = 10_000;

/** The work blocks this thread, so a shell refreshes the lock. Its input ends when the holder is done, or dead. */
const KEEP_FRESH = 'while sleep 2; do touch -c "$1"; done & read -r line; kill $!';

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
  const keeper = childProcess()
    .spawn('sh', ['-c', KEEP_FRESH, 'sh', resolve(lock)], {
      cwd: '/',
      env: { PATH: SYSTEM_PATH },
      stdio: ['pipe', 'ignore', 'ignore'],
    })
    .on('error', () => {});
  keeper.unref();
  try {
    return work();
  } finally {
    keeper.stdin?.destroy();
    unlessMissing(() => rmdirSync(lock));
  }
}
