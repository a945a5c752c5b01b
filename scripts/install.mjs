// What the set-up scripts share. Plain JavaScript, since nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

export const repository = join(import.meta.dirname, '..');

/** @param {string} path */
const modifiedAt = (path) => statSync(join(repository, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} product @param {string[]} sources */
export const isOutdated = (product, sources) =>
  sources.some((source) => modifiedAt(source) > modifiedAt(product));

/** @param {string} program @param {string[]} args @param {import('node:child_process').SpawnSyncOptions} options */
export function run(program, args, options = {}) {
  // Our stdout belongs to the command that runs next.
  const { status, error } = spawnSync(program, args, {
    cwd: repository,
    stdio: ['ignore', 2, 2],
    ...options,
  });
  if (error) console.error(`${program} did not start. Install it, and put it on PATH. (${error.message})`);
  if (status !== 0) process.exit(status ?? 1);
}

export const NPM_CI = ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
