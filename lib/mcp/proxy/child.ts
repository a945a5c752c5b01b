import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { describeError, isRefusal, Refusal } from '../../system/refusal.ts';
import type { ServerLaunch } from './launch.ts';
import type { Message } from './messages.ts';
import { Peer } from './peer.ts';
import { startServer } from './server-process.ts';

const KEPT_STDERR_LENGTH = 1000;

/** The server of one checkout. */
export interface Child {
  checkout: string;
  peer: Peer;
  /** Resolves as soon as it can take no more calls. */
  lost: Promise<unknown>;
  stop(): Promise<void>;
}

export async function startChild(
  checkout: string,
  launch: ServerLaunch,
  errors: Writable,
  handle: (child: Child, message: Message) => void,
): Promise<Child> {
  const server = await startServer(launch);
  const name = `The server for ${checkout}`;
  let stderrTail = '';
  server.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors.write(text);
    stderrTail = (stderrTail + text).slice(-KEPT_STDERR_LENGTH);
  });

  const peer = new Peer(server.stdin);
  const silent = peer
    .listen(server.stdout, name, (message) => handle(child, message))
    .catch((error: unknown) => (isRefusal(error) ? peer.fail(error) : undefined));
  const child: Child = {
    checkout,
    peer,
    lost: Promise.race([server.exited, silent]),
    stop: () => server.stop(),
  };

  void child.lost.then(async () => {
    void server.stop();
    // Answers that it wrote before it ended are still delivered.
    const [ending] = await Promise.all([server.exited, silent, finished(server.stderr).catch(describeError)]);
    const output = stderrTail.trim() && `\nIts last output:\n${stderrTail.trim()}`;
    peer.fail(new Refusal(`${name} ${ending} before it answered. The call was not sent again.${output}`));
  });
  return child;
}
