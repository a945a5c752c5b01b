import { readSync } from 'node:fs';
import type { HookPayload } from '../../lib/agents/contract/hooks.ts';
import { parseJsonObject } from '../../lib/formats/json.ts';
import { describeSize, LIMITS } from '../../lib/system/limits.ts';
import { pause } from '../../lib/system/process.ts';
import { errorCode, Refusal } from '../../lib/system/refusal.ts';

// process.stdin would cost a tenth of a Node start.
function readStandardInput(): string {
  const chunks = [];
  for (let total = 0; total <= LIMITS.hookPayload;) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(0, chunk);
      if (length === 0) return Buffer.concat(chunks).toString();
      chunks.push(chunk.subarray(0, length));
      total += length;
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') throw error;
      pause(1);
    }
  }
  throw new Refusal(`The hook payload is larger than the limit of ${describeSize(LIMITS.hookPayload)}.`);
}

export const readPayload = (): HookPayload => parseJsonObject(readStandardInput(), 'The hook payload');
