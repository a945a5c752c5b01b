// No hook follows a command that the user, a policy or another hook has turned down. Only the chat says so.
import { join } from 'node:path';
import { type Line, linesForward, pickFrom, withOpenFile } from '../../../formats/json-lines.ts';
import { isRecord } from '../../../formats/json.ts';
import { namesIn } from '../../../system/files.ts';
import { unlessMissing } from '../../../system/refusal.ts';
import type { CommandOutcome } from '../../contract/events.ts';
import { payloadText } from '../../shared/hooks/hook-payload.ts';
import type { CommandLog, LoggedCommand } from '../../contract/hooks.ts';
import { geminiFolder } from '../home.ts';
import { isCallOf } from './call-id.ts';
import { SHELL_TOOL } from './codec.ts';

const NEVER_STARTED =
  /^(Tool execution (blocked|denied by policy|for ".*" requires user confirmation)|Agent execution stopped by hook|\[Operation Cancelled\] Reason: User (denied execution|cancelled operation))/;

const records = (value: unknown): Line[] => [value].flat().filter(isRecord);

function outcomeIn(line: Line, { callId, startedMs }: LoggedCommand): CommandOutcome | undefined {
  const call = records(line.toolCalls).find(
    ({ name, args, timestamp }) =>
      name === SHELL_TOOL &&
      isCallOf(callId, records(args)[0]?.command) &&
      Date.parse(String(timestamp)) >= startedMs,
  );
  if (!call) return undefined;
  const [response] = records(records(records(call.result)[0]?.functionResponse)[0]?.response);
  // One that ran has been reported by its hook already, unless that hook was cut short.
  return { kind: NEVER_STARTED.test(payloadText(response?.error)) ? 'refused' : 'lost' };
}

export const commandLog: CommandLog = {
  files(root, { sessionId }) {
    const slugs = join(geminiFolder(root), 'tmp');
    return namesIn(slugs).flatMap((slug) => {
      const chats = join(slugs, slug, 'chats');
      const own = namesIn(chats).filter((name) => name.endsWith(`-${sessionId.slice(0, 8)}.jsonl`));
      const ofSubagents =
        own.length > 0 ? namesIn(join(chats, sessionId)).map((name) => join(sessionId, name)) : [];
      return [...own, ...ofSubagents].map((name) => join(chats, name));
    });
  },
  outcome: (files, command) =>
    files
      .map((path) =>
        unlessMissing(() =>
          withOpenFile(path, (file) =>
            pickFrom(linesForward(file, SHELL_TOOL), (line) => outcomeIn(line, command)),
          ),
        ),
      )
      .find(Boolean),
};
