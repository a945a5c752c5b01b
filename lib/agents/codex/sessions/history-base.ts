// A fork, or a thread whose earlier prompt was edited, takes its start from another rollout by a byte offset.
// That offset holds only in this store, so such a thread travels as one rollout with all its history.
import { statSync } from 'node:fs';
import { readFirstLine, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { Refusal } from '../../../system/refusal.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import { wholeLinesIn } from '../../shared/transcripts/turns.ts';
import { payloadOf } from './rollout.ts';
import { listRollouts } from './store.ts';

interface RolloutPart {
  transcript: string;
  /** How many of its bytes belong to the thread. */
  size: number;
}

const MOST_PARTS = 1000;

const headerOf = (transcript: string): Record<string, unknown> =>
  parseLine(withOpenFile(transcript, readFirstLine) ?? '') ?? {};

/** The rollouts that make up a thread, oldest first. */
export function partsOf(root: Root, transcript: string): RolloutPart[] {
  const parts = [{ transcript, size: statSync(transcript).size }];
  for (let file = transcript; parts.length < MOST_PARTS;) {
    const { thread_id, end_byte_offset: size } = recordField(payloadOf(headerOf(file)).history_base);
    const id = textField(thread_id);
    if (id === undefined || typeof size !== 'number') break;
    const base = listRollouts(root).find((rollout) => rollout.transcript.endsWith(`${id}.jsonl`));
    if (!base)
      throw new Refusal(
        `${file} takes its history from the rollout ${id}, which is gone or compressed. Leave it out with --agent, --since or --session.`,
      );
    file = base.transcript;
    parts.unshift({ transcript: file, size });
  }
  return parts;
}

/** The ordinal stands before the payload. The rest of the line keeps its bytes. */
export const withOrdinal = (line: Buffer, ordinal: number): Buffer =>
  Buffer.from(line.toString('latin1').replace(/^(\{[^{]*?"ordinal":)\d+/, `$1${ordinal}`), 'latin1');

export function* joinedLines(parts: RolloutPart[]): Generator<Buffer> {
  const header = headerOf(parts.at(-1)?.transcript ?? '');
  const payload = { ...payloadOf(header), history_base: undefined };
  yield withOrdinal(Buffer.from(`${JSON.stringify({ ...header, payload })}\n`), 0);
  let ordinal = 0;
  for (const { transcript, size } of parts) {
    let isHeader = true;
    for (const line of wholeLinesIn(transcript, size)) {
      if (!isHeader) yield withOrdinal(line, ++ordinal);
      isHeader = false;
    }
  }
}
