import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { quickDigest, recordCall, resourceReadId } from '../store/call-records.ts';
import type { Root } from '../store/root.ts';
import { sourceOfEvent } from './call-source.ts';

/** Decides on an edit that a hook reports. An MCP call is only recorded: it is decided when it reaches its server. */
export async function admitToolEvent(root: Root, event: HookEvent): Promise<HookReply> {
  const { caller, client, cwd } = event;
  const record = (callId: string, tool: string, input: unknown): void =>
    recordCall(root, callId, { client, ...caller, cwd, tool, digest: quickDigest(input) });
  if (event.kind === 'mcp-call') record(event.callId, event.tool, event.input);
  if (event.kind === 'resource-read') record(resourceReadId(event.uri), 'resources/read', { uri: event.uri });
  if (!isAbsolute(cwd)) return {};
  if (event.kind === 'remove-worktree')
    return (await import('./write.ts')).admitRemoval(root, sourceOfEvent(event), event.tool);
  if (event.kind !== 'edit') return {};
  const { paths, deleted, partial, input, tool } = event;
  const { admitEdit } = await import('./write.ts');
  return admitEdit(root, { ...sourceOfEvent(event), paths, deleted, partial, input, tool });
}
