// What the codecs of the clients that `init --agent` adds have in common.
import { isAbsolute, resolve } from 'node:path';
import type { EventDetail, EventSource, HookReply, SessionCause } from '../../contract/events.ts';

export const payloadText = (value: unknown): string =>
  typeof value === 'string' && !value.includes('\0') ? value : '';

/** None of these clients can be relied on to put a hook's question to the user. */
export const eventSource = (
  agent: string,
  sessionId: unknown,
  cwd: string,
  client: unknown,
  transcript?: unknown,
): EventSource => ({
  agent,
  caller: { sessionId: payloadText(sessionId), agentId: undefined },
  cwd,
  launchFolder: cwd,
  transcript: payloadText(transcript),
  client: Number(client) || undefined,
  canAsk: false,
  install: 'settings',
});

/** The folder that a call names, which may be relative to the session's, or left out. */
export const callFolder = (cwd: string, named: unknown): string =>
  isAbsolute(cwd) ? resolve(cwd, payloadText(named)) : '';

/** An edit of one file, which a tool named `write` or the like replaces whole. */
export function editOf(tool: string, path: string, input: unknown, callId?: unknown): EventDetail {
  const paths = path === '' ? [] : [path];
  const partial = /^write/i.test(tool) ? [] : paths;
  return { kind: 'edit', tool, paths, partial, input, callId: payloadText(callId) || undefined };
}

const CAUSES = new Map<unknown, SessionCause>([
  ['resume', 'resumed'],
  ['fork', 'forked'],
  ['compact', 'compacted'],
]);

/** `source` is what a client says of a session's start. */
export const sessionOf = (source: unknown): EventDetail => ({ kind: 'session', cause: CAUSES.get(source) });

/** What `runHook` resolves with in a plugin. The launcher's own warning is a `systemMessage` too. */
export const pluginAnswer = ({ objection, notice, context }: HookReply): object => ({
  refusal: objection?.reason,
  systemMessage: notice,
  context,
});

/** The edit of every file that a patch for `apply_patch` adds, changes, deletes or moves to. */
export function patchOf(patch: unknown, callId: unknown, place = (path: string) => path): EventDetail {
  const [paths, deleted, partial]: [string[], string[], string[]] = [[], [], []];
  let isUpdate = false;
  for (const line of typeof patch === 'string' ? patch.split('\n') : []) {
    // A header may be indented, but not within an update, where a leading space marks a line of context.
    const header: string = isUpdate ? line.trimEnd() : line.trim();
    const [, action, path] = /^\*\*\* (Add File|Update File|Delete File|Move to):\s*(.+)$/.exec(header) ?? [];
    if (path === undefined) continue;
    if (action === 'Move to') deleted.push(...paths.slice(-1));
    paths.push(place(payloadText(path)));
    if (action === 'Delete File') deleted.push(...paths.slice(-1));
    if (action === 'Update File') partial.push(...paths.slice(-1));
    isUpdate = action === 'Update File' || action === 'Move to';
  }
  return {
    kind: 'edit',
    tool: 'apply_patch',
    paths,
    deleted,
    partial,
    input: patch,
    callId: payloadText(callId) || undefined,
  };
}
