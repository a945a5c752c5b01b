import type { Readable } from 'node:stream';
import { describeSize, LIMITS } from '../system/limits.ts';
import { Refusal } from '../system/refusal.ts';

const NEWLINE = 0x0a;

/** The messages of a stdio connection. It throws a `Refusal` at one that is past the limit. */
export async function* readLines(input: Readable, sender: string): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of input as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > LIMITS.mcpMessage) {
        throw new Refusal(
          `${sender} sent a message larger than the limit of ${describeSize(LIMITS.mcpMessage)}.`,
        );
      }
      if (newline !== -1) {
        const line = Buffer.concat(parts).toString();
        [parts, size] = [[], 0];
        yield line;
      }
      start = end + 1;
    }
  }
  if (size > 0) yield Buffer.concat(parts).toString();
}
