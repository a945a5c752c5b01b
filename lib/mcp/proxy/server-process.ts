import type { Readable, Writable } from 'node:stream';
import { execa } from 'execa';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { ServerLaunch } from './launch.ts';

/**
 * Waits for the end of its input, which also comes when the proxy is killed. It then gives the server's
 * process group a second to leave by itself, and two more after SIGTERM.
 */
const WATCHDOG = `
group=$1
within() {
  tenths=$1
  while kill -s 0 -- "-$group"; do
    [ "$((tenths -= 1))" -ge 0 ] || return 1
    sleep 0.1
  done
}
read -r _
within 10 || { kill -s TERM -- "-$group"; within 20; } || kill -s KILL -- "-$group"
`;

interface ServerProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves with words such as "exited with status 1". */
  exited: Promise<string>;
  /** Resolves when neither the server nor anything that it started is left. */
  stop(): Promise<void>;
}

/** Starts a server in a process group of its own, so that it can be ended together with a launcher's children. */
export async function startServer({ command, args, cwd, env }: ServerLaunch): Promise<ServerProcess> {
  if (!isFolder(cwd)) throw new Refusal(`Cannot start ${command} in ${cwd}: that folder has been removed.`);
  const options = { detached: true, buffer: false, reject: false, extendEnv: false } as const;
  const server = execa(command, args, { ...options, cwd, env });
  if (server.pid === undefined) {
    const { code, originalMessage } = await server;
    const cause = code === 'ENOENT' ? 'there is no such program' : originalMessage;
    throw new Refusal(`Cannot start ${command} in ${cwd}: ${cause}.`);
  }
  const watchdog = execa('/bin/sh', ['-c', WATCHDOG, 'rootbound-watchdog', String(server.pid)], {
    ...options,
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${env.PATH ?? ''}` },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return {
    stdin: server.stdin,
    stdout: server.stdout,
    stderr: server.stderr,
    // The promise of execa would also wait for any grandchild that holds the pipes.
    exited: new Promise((resolve) => {
      server.once('exit', (status, signal) =>
        resolve(signal ? `was killed by ${signal}` : `exited with status ${status}`),
      );
    }),
    async stop() {
      server.stdin.end();
      watchdog.stdin.end();
      await watchdog;
      for (const stream of [server.stdout, server.stderr]) stream.destroy();
    },
  };
}
