// Works out a chat's present messages from its lines, as the client does when it resumes one.
import type { Line } from '../../../formats/json-lines.ts';
import { isRecord } from '../../../formats/json.ts';
import { blocksOf, recordField } from '../../shared/transcripts/fields.ts';
import { messagesIn } from './chat.ts';

type Messages = Map<unknown, Line>;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function update(messages: Messages, { id, content, toolCalls }: Line): void {
  const message = messages.get(id);
  if (!message) return;
  if (content !== undefined) message.content = content;
  for (const change of blocksOf(toolCalls)) {
    const call = blocksOf(message.toolCalls).find((each) => each.id === change.id);
    if (call && 'result' in change) call.result = change.result;
  }
}

function patch(messages: Messages, change: Line): void {
  for (const each of [change, ...blocksOf(change.updates)]) update(messages, each);
  for (const id of listOf(change.removeIds)) messages.delete(id);
  for (const id of listOf(change.orderIds)) {
    const message = messages.get(id);
    messages.delete(id);
    if (message) messages.set(id, message);
  }
}

/** A rewind to a message that is not there drops them all. */
function rewind(messages: Messages, id: string): void {
  const ids = [...messages.keys()];
  for (const later of ids.slice(Math.max(0, ids.indexOf(id)))) messages.delete(later);
}

export function currentMessages(lines: Iterable<Line>): Line[] {
  const messages: Messages = new Map();
  for (const line of lines) {
    if (typeof line.$rewindTo === 'string') rewind(messages, line.$rewindTo);
    else if (isRecord(line.$patch)) patch(messages, line.$patch);
    else {
      if (Array.isArray(recordField(line.$set).messages)) messages.clear();
      for (const message of messagesIn(line)) messages.set(message.id, message);
    }
  }
  return [...messages.values()];
}
