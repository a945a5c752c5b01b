import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { typedPath } from '../paths/containment.ts';
import { quickDigest, recordCall, resourceReadId } from '../store/call-records.ts';
import type { Root } from '../store/root.ts';
import { forClient } from './objection.ts';
import { judgeWrite } from './write.ts';

/** Decides on an edit that a hook reports. An MCP call is only recorded: it is decided when it reaches its server. */
export async function admitToolEvent(root: Root, event: HookEvent): Promise<HookReply> {
  const { caller, client, cwd } = event;
  const record = (callId: string, tool: string, input: unknown): void =>
    recordCall(root, callId, { client, ...caller, cwd, tool, digest: quickDigest(input) });
  if (event.kind === 'mcp-call') record(event.callId, event.tool, event.input);
  if (event.kind === 'resource-read') record(resourceReadId(event.uri), 'resources/read', { uri: event.uri });
  if (event.kind !== 'edit' || !isAbsolute(cwd)) return {};
  const paths = event.paths.map((path) => typedPath(path, cwd, root.env.HOME ?? '~'));
  return { objection: forClient(await judgeWrite(root, cwd, paths, caller), event.canAsk) };
}
