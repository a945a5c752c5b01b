// The proxy uses up the hook's record of a call. A server that is built on the library needs one too: without it, a
// subagent's call would be taken for its parent's, and go to the parent's checkout.
import type { AdmittedCall } from '../../admission/proxied-calls.ts';
import { claimCallRecord, quickDigest, readCallRecords, recordCall } from '../../store/call-records.ts';
import type { Root } from '../../store/root.ts';
import { type Message, paramsOf } from './messages.ts';

/** Keeps a record of the call while `send` is at work, unless the session's own record says the same. */
export async function withCallRecord<T>(
  root: Root,
  { caller, callId, recorded, path, workspace }: AdmittedCall,
  request: Message,
  send: () => Promise<T>,
): Promise<T> {
  const isPlain = caller?.agentId === undefined && path === workspace;
  if (isPlain || recorded?.by !== 'call' || !caller || callId === undefined) return send();
  const { name, arguments: args = {} } = paramsOf(request);
  const [tool, digest] = [String(name), quickDigest(args)];
  // With no client named, it fits only this very call, and is in the way of no record that a hook wrote.
  recordCall(root, callId, { ...caller, client: undefined, cwd: recorded.cwd, tool, digest });
  try {
    return await send();
  } finally {
    for (const record of readCallRecords(root, callId)) {
      const isOwn = record.client === undefined && record.tool === tool && record.digest === digest;
      if (isOwn && record.cwd === recorded.cwd) claimCallRecord(record);
    }
  }
}
