import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { errorCode, Refusal } from '../system/refusal.ts';

const DEFAULT_PAGER = 'if command -v less >/dev/null; then exec less; else exec cat; fi';

/** Makes the text only as fast as it is read. A reader may stop early. */
export async function printStream(texts: Iterable<string>, output: Writable = process.stdout): Promise<void> {
  try {
    await pipeline(texts, output, { end: output !== process.stdout });
  } catch (error) {
    if (!['EPIPE', 'ECONNRESET', 'ERR_STREAM_PREMATURE_CLOSE'].includes(errorCode(error) ?? '')) throw error;
  }
}

/** On a terminal, through `PAGER`. An empty one means none, as it does to git. */
export async function printPaged(texts: Iterable<string>): Promise<void> {
  const { PAGER: pager = DEFAULT_PAGER, LESS = 'FX' } = process.env;
  if (!process.stdout.isTTY || pager === '') return printStream(texts);
  // Ctrl-C is the pager's.
  process.on('SIGINT', () => {});
  const child = spawn('/bin/sh', ['-c', pager], {
    stdio: ['pipe', 'inherit', 'inherit'],
    env: { ...process.env, LESS: `R${LESS.startsWith('-') ? ' ' : ''}${LESS}` },
  });
  const ended = once(child, 'close');
  await printStream(texts, child.stdin).finally(() => ended);
  if (child.exitCode === 127)
    throw new Refusal(`PAGER is "${pager}", which cannot be run. Mend it, or unset it.`);
}
