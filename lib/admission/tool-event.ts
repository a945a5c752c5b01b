import { isAbsolute } from 'node:path';
import type { EventSource, HookEvent, HookReply } from '../agents/contract/events.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { requestLook } from '../guard/borrowed/notice.ts';
import { quickDigest, recordCall, resourceReadId } from '../store/call-records.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import { sourceOfEvent } from './call-source.ts';
import { joinLines } from './lines.ts';

/** Without its record a server takes a call for the session's, and sends a subagent's to the wrong checkout. */
function record(
  root: Root,
  { caller, client, cwd }: EventSource,
  callId: string,
  tool: string,
  input: unknown,
): HookReply {
  try {
    recordCall(root, callId, { client, ...caller, cwd, tool, digest: quickDigest(input) });
    return {};
  } catch (error) {
    const standing = isAbsolute(cwd) ? findOutermostCheckout(cwd) : undefined;
    if (standing?.kind !== 'linked') throw error;
    const reason =
      `rootbound could not record that this call is made from the worktree ${standing.path}, so it might go to ` +
      `another checkout: ${describeError(error)}\nMake it again once that is mended.`;
    return { objection: { decision: 'deny', reason } };
  }
}

/** Decides on an edit that a hook reports. An MCP call is only recorded: it is decided when it reaches its server. */
export async function admitToolEvent(root: Root, event: HookEvent): Promise<HookReply> {
  if (event.kind === 'mcp-call') return record(root, event, event.callId, event.tool, event.input);
  if (event.kind === 'resource-read')
    return record(root, event, resourceReadId(event.uri), 'resources/read', { uri: event.uri });
  if (!isAbsolute(event.cwd)) return {};
  if (event.kind === 'remove-worktree')
    return (await import('./write.ts')).admitRemoval(root, sourceOfEvent(event), event.tool);
  if (event.kind !== 'edit') return {};
  const { paths, deleted, partial, input, tool } = event;
  const { admitEdit } = await import('./write.ts');
  const reply = await admitEdit(root, { ...sourceOfEvent(event), paths, deleted, partial, input, tool });
  try {
    requestLook(root, event, event.cwd);
    return reply;
  } catch (error) {
    // On a full disk, a refusal must still get out.
    return { ...reply, notice: joinLines(reply.notice, `rootbound: ${describeError(error)}`) };
  }
}
