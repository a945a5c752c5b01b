import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { describeError, isRefusal, Refusal } from '../../system/refusal.ts';
import type { ServerLaunch } from './launch.ts';
import type { Message } from './messages.ts';
import { Peer } from './peer.ts';
import { startServer } from './server-process.ts';

const KEPT_STDERR_LENGTH = 1000;
const SUMMARY_LENGTH = 200;

/** The server of one checkout. */
export interface Child {
  checkout: string;
  peer: Peer;
  /** Resolves as soon as it can take no more calls. */
  lost: Promise<unknown>;
  stop(): Promise<void>;
}

/** A server has ended with requests open. */
export class ServerEnded extends Refusal {
  /** How it ended, with the line of its output that most likely says why. */
  readonly summary: string;

  constructor(name: string, ending: string, output: string) {
    super(
      `${name} ${ending} before it answered. The call was not sent again.${output && `\nIts last output:\n${output}`}`,
    );
    const lines = output.split('\n');
    const cause = lines.findLast((line) => /^\W*[\w.]*(error|exception|fatal)\b/i.test(line)) ?? lines.at(-1);
    this.summary = `it ${ending}${cause ? ` (${cause.trim().slice(0, SUMMARY_LENGTH)})` : ''}.`;
  }
}

export const briefly = (error: unknown): string =>
  error instanceof ServerEnded ? error.summary : describeError(error);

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
    peer.fail(new ServerEnded(name, ending, stderrTail.trim()));
  });
  return child;
}
