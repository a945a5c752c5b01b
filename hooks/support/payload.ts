import { readSync } from 'node:fs';
import { isRecord, parseJsonObject } from '../../lib/formats/json.ts';
import { describeSize, LIMITS } from '../../lib/system/limits.ts';
import { pause } from '../../lib/system/process.ts';
import { errorCode, Refusal } from '../../lib/system/refusal.ts';

/** What Claude Code tells a hook. A field that is absent or of the wrong type is empty. */
export interface Payload {
  event: string;
  sessionId: string;
  agentId: string | undefined;
  cwd: string;
  transcript: string;
  toolName: string;
  toolUseId: string;
  toolInput: Record<string, unknown>;
  /** Everything, for the fields that only one event has. */
  raw: Record<string, unknown>;
}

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

const text = (value: unknown): string => (typeof value === 'string' && !value.includes('\0') ? value : '');

export function readPayload(): Payload {
  const raw = parseJsonObject(readStandardInput(), 'The hook payload');
  return {
    event: text(raw.hook_event_name),
    sessionId: text(raw.session_id),
    agentId:
      raw.agent_id === undefined || raw.agent_id === null || raw.agent_id === ''
        ? undefined
        : text(raw.agent_id),
    cwd: text(raw.cwd),
    transcript: text(raw.transcript_path),
    toolName: text(raw.tool_name),
    toolUseId: text(raw.tool_use_id),
    toolInput: isRecord(raw.tool_input) ? raw.tool_input : {},
    raw,
  };
}
