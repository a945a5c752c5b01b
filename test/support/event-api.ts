import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { RunOptions } from './sandbox.ts';

export interface OneCommand extends RunOptions {
  cwd: string;
  prompt?: string;
  command?: string;
  /** Tool calls to make one after the other, in place of the command. */
  calls?: { name: string; namespace?: string; input: object | string }[];
  args?: string[];
  /** Starts the client through another program, such as `rootbound resume --`. */
  through?: string[];
}

type Events = (object | string)[];

/** A loopback API that answers each posted JSON body with the server-sent events that `script` gives. */
export async function startEventApi(script: (body) => Events | Promise<Events>) {
  const requests = [];
  const server = createServer((request, response) => {
    void json(request).then(
      async (body) => {
        requests.push(body);
        const events = (await script(body)).map(
          (event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
        );
        response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
      },
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    /** Whether the model was ever shown this text. */
    sent: (text: string) => JSON.stringify(requests).includes(text),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
