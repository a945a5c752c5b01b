// The system's own programs, for what Node cannot do. None is taken from the user's PATH.
import type * as ChildProcess from 'node:child_process';

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin';

/** Loaded at first use, since most hooks start nothing. */
export const childProcess = (): typeof ChildProcess => process.getBuiltinModule('node:child_process');

export const runSystemProgram = (
  program: string,
  args: string[],
  options: ChildProcess.SpawnSyncOptions & { detached?: boolean } = {},
): ChildProcess.SpawnSyncReturns<string> =>
  childProcess().spawnSync(program, args, {
    cwd: '/',
    maxBuffer: Infinity,
    ...options,
    env: { PATH: SYSTEM_PATH, ...options.env },
    encoding: 'utf8',
  });
