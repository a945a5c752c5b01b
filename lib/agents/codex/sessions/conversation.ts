import { searchLines } from '../../../formats/json-lines-search.ts';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import type { Root } from '../../../store/root.ts';
import type { Session } from '../../contract/sessions.ts';
import type { ConversationReader, FileChange, FileEvent } from '../../contract/conversation.ts';
import { pathField, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { changesInCall, fileInCall, patchIn, wholeFilePatch } from '../../shared/transcripts/tool-edits.ts';
import {
  type MessageFormat,
  messageReader,
  namesPattern,
  timeOf,
} from '../../shared/transcripts/transcript-reader.ts';
import { payloadOf, promptOf } from './rollout.ts';
import { byThread, listRollouts, rolloutAt } from './store.ts';

const messageIn: MessageFormat['messageIn'] = (line) => {
  const { role, content } = payloadOf(line);
  const isAnswer = line.type === 'response_item' && role === 'assistant';
  const text = isAnswer ? textOf(content) : promptOf(line);
  return text ? { role: isAnswer ? 'agent' : 'user', text } : undefined;
};

function changeOf({ type, content, unified_diff }: Line): FileChange {
  if (type === 'update') return patchIn(textField(unified_diff) ?? '');
  return wholeFilePatch(type === 'add' ? '+' : '-', textField(content) ?? '');
}

/** Codex reports each patch that it applied as an event, whether the model sent it to the tool or through the shell. */
function eventsIn(line: Line, cwd: string): FileEvent[] {
  const [payload, timeMs] = [payloadOf(line), timeOf(line)];
  const item = payload.type === 'item_completed' ? recordField(payload.item) : payload;
  if (item.status !== 'completed' && item.success !== true) return [];
  if (item.type === 'McpToolCall') {
    const call = { id: '', name: String(item.tool), input: recordField(item.arguments) };
    const path = fileInCall(call, cwd);
    return path ? changesInCall(call).map((change) => ({ ...change, path, timeMs })) : [];
  }
  if (item.type !== 'FileChange' && item.type !== 'patch_apply_end') return [];
  return Object.entries(recordField(item.changes)).map(([path, change]) => ({
    ...changeOf(recordField(change)),
    path: pathField(recordField(change).move_path) ?? pathField(path) ?? path,
    timeMs,
  }));
}

const messagesIn = messageReader({
  messageIn,
  notMessage: /"type":"(event_msg|turn_context|world_state)"|"payload":\{"type":"(?!message")/,
});

/** What was said before a prompt was edited lies in the thread's earlier rollouts. */
function rolloutsOf(root: Root, { id, transcript, auxiliary }: Session): string[] {
  if (auxiliary || (rolloutAt(transcript)?.rolloutId ?? id) === id) return [transcript];
  const [thread = []] = byThread(listRollouts(root).filter((rollout) => rollout.id === id));
  return thread.map((rollout) => rollout.transcript);
}

export const reader: ConversationReader = {
  *messages(root, session, holding) {
    for (const transcript of rolloutsOf(root, session))
      yield* messagesIn(root, { ...session, transcript }, holding);
  },
  fileEvents: (_, { transcript, cwd = '/', parent }, names) =>
    withOpenFile(transcript, (file) => {
      const events: FileEvent[] = [];
      for (const { line } of searchLines(file, {
        pattern: namesPattern(names),
        unless: /"type":"response_item"/,
      })) {
        // A subagent may start with a copy of its parent's history.
        if (parent === undefined || payloadOf(line).thread_id !== parent) events.push(...eventsIn(line, cwd));
      }
      return events;
    }),
};
