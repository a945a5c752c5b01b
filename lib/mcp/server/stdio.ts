import { Readable, type Writable } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { readLines } from '../lines.ts';
import type { Service } from './call.ts';
import { createSession } from './session.ts';

/** The SDK copies all that it has buffered at each chunk, so it is given whole messages. */
async function* wholeMessages(input: Readable): AsyncGenerator<Buffer> {
  for await (const line of readLines(input, 'The client')) yield Buffer.from(`${line}\n`);
}

/** Serves one client. Once its input has ended and its calls are answered, nothing keeps the process alive. */
export async function serveStdio(
  service: Service,
  input: Readable,
  output: Writable,
  warn: (error: Error) => void,
): Promise<void> {
  const session = createSession(service);
  session.onerror = warn;
  const messages = Readable.from(wholeMessages(input));
  await session.connect(new StdioServerTransport(messages, output, { maxBufferSize: Infinity }));
}
