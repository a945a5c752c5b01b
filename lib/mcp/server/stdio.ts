import type { Readable, Writable } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Service } from './call.ts';
import { createSession } from './session.ts';

/** Serves one client. Once its input has ended and its calls are answered, nothing keeps the process alive. */
export async function serveStdio(
  service: Service,
  input: Readable,
  output: Writable,
  warn: (error: Error) => void,
): Promise<void> {
  const session = createSession(service);
  session.onerror = warn;
  // The SDK gives up on a message past its limit, and the client must see that it has.
  session.onclose = () => input.destroy();
  await session.connect(new StdioServerTransport(input, output));
}
