import {
  claimCallRecord,
  disputeCallRecord,
  quickDigest,
  readCallRecords,
  type StoredCallRecord,
} from '../store/call-records.ts';
import { type Caller, readCwd } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';
import { callIdOf, mcpClients, ownClient, sessionOfClient } from './client.ts';

/** The `params` of an MCP `tools/call` request. */
export interface McpCall {
  name: string;
  arguments?: Record<string, unknown> | undefined;
  _meta?: Record<string, unknown> | undefined;
}

/** For a server that its client did not start: one object, empty at first, for each MCP session. */
export interface Connection {
  /** The process id of the client, once a call has shown it. */
  client?: number | undefined;
}

export interface CallOrigin {
  caller: Caller | undefined;
  /** The client's own id for the call. */
  callId: string | undefined;
  /** The cwd as the hooks recorded it, whether or not it lies in the project. */
  recorded: { cwd: string; by: 'call' | 'session' } | undefined;
}

/** The records that fit a call best. Another hook may have changed its input, if `loosely`. */
function fitting(records: StoredCallRecord[], call: McpCall, loosely: boolean): StoredCallRecord[] {
  if (records.length === 0) return records;
  const digest = quickDigest(call.arguments ?? {});
  const plain = (name: string): string => name.replace(/[^\w-]/g, '_');
  const sameTool = records.filter(({ tool }) => `__${plain(tool)}`.endsWith(`__${plain(call.name)}`));
  const sameInput = records.filter((record) => record.digest === digest);
  const exact = sameTool.filter((record) => sameInput.includes(record));
  return (loosely ? [exact, sameTool, sameInput] : [exact]).find((found) => found.length > 0) ?? [];
}

/** Each record stands for one call. This one is refused, and the rest are left so that theirs are too. */
function refuseDisputed(records: StoredCallRecord[], callId: string): never {
  const [newest, ...others] = records;
  // Among several clients, nobody can say whose record this call has used up.
  if (newest && others.every(({ client }) => client === newest.client)) claimCallRecord(newest);
  for (const record of records) disputeCallRecord(record);
  const places = [...new Set(records.map(({ cwd }) => cwd))];
  throw new Refusal(
    `Two callers used the id ${callId} for the same call${places.length > 1 ? `, in ${places.join(' and ')}` : ''}. ` +
      'It was not run, because its checkout is unknown. Make the call again.',
  );
}

function takeRecord(records: StoredCallRecord[], callId: string): StoredCallRecord | undefined {
  const [first] = records;
  if (records.some(({ disputed, cwd, client }) => disputed || cwd !== first?.cwd || client !== first.client))
    refuseDisputed(records, callId);
  return records.find(claimCallRecord);
}

/** Who made a call, and from where. It uses up the call's record, so ask once for each call. */
export async function callOrigin(root: Root, call: McpCall, connection?: Connection): Promise<CallOrigin> {
  const meta = call._meta ?? {};
  const callId = callIdOf(meta);
  const all = callId === undefined ? [] : readCallRecords(root, callId);
  const recorders = all.map((record) => record.client);
  const client = connection ? connection.client : ownClient(root, recorders);

  const isOpenToAll = connection !== undefined && client === undefined;
  const own = isOpenToAll ? [] : all.filter((record) => record.client === client);
  const unclaimed = all.filter((record) => isOpenToAll || record.client === undefined);
  const candidates = own.length > 0 ? fitting(own, call, true) : fitting(unclaimed, call, false);
  const record = takeRecord(candidates, callId ?? '');
  if (record) {
    if (connection) connection.client ??= record.client;
    const { sessionId, agentId, cwd } = record;
    return { caller: { sessionId, agentId }, callId, recorded: { cwd, by: 'call' } };
  }

  const sessionId = [
    meta.sessionId,
    meta.threadId,
    client && sessionOfClient(root, client),
    // A daemon's environment is that of whoever happened to start it.
    ...(connection ? [] : mcpClients.map(({ sessionVariable = '' }) => root.env[sessionVariable])),
  ].find(isPlainName);
  const caller = sessionId === undefined ? undefined : { sessionId };
  const cwd = caller && readCwd(root, caller);
  return { caller, callId, recorded: cwd === undefined ? undefined : { cwd, by: 'session' } };
}
