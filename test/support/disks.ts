import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SECOND_DISK = '/dev/shm';

const hasSecondDisk =
  fs.existsSync(SECOND_DISK) && fs.statSync(SECOND_DISK).dev !== fs.statSync(tmpdir()).dev;

/** Options for a test that needs `otherDisk`. */
export const twoDisks = { skip: !hasSecondDisk && 'needs a second file system' };

/** A scratch folder on another file system than a sandbox's. */
export function otherDisk(test: { after(cleanUp: () => void): void }) {
  const folder = fs.mkdtempSync(join(SECOND_DISK, 'rb-'));
  test.after(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Run options under which each shell command runs at a rename, as meanwhile.cjs describes. */
export const meanwhile = (...steps: [pattern: string, command: string][]) => ({
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'meanwhile.cjs'))}`,
    MEANWHILE: JSON.stringify(steps),
  },
});
