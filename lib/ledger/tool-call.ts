import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRecord } from '../formats/json.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import type { Refusal } from '../system/refusal.ts';
import { type CallSlot, slotFor, twinsOf } from './call.ts';
import { duplicate, held, isUnderway, uncommitted } from './denial.ts';
import { reconcile } from './reconcile.ts';
import type { Slot } from './slot.ts';
import { ledgerFile, SlotTable } from './table.ts';

export interface DeclaredTool {
  name: string;
  annotations?: { readOnlyHint?: unknown; destructiveHint?: unknown; idempotentHint?: unknown } | undefined;
}

/** A tool with no annotations declares nothing, although MCP's defaults would have it write. */
export function declaresWrites({ annotations }: { annotations?: unknown }): boolean {
  const { readOnlyHint, destructiveHint } = isRecord(annotations) ? annotations : {};
  return readOnlyHint === false || (readOnlyHint !== true && destructiveHint === true);
}

/** Claude Code shows a tool as mcp__SERVER__TOOL, and that is what people copy. */
export const isListedTool = (name: string, list: readonly string[]): boolean =>
  list.some((word) => word === name || word.replace(/^mcp__.+?__/, '') === name);

/** Whether a tool is named, or declares that it writes and is not idempotent. */
export function isSelectedTool({ name, annotations }: DeclaredTool, named: readonly string[]): boolean {
  return (
    isListedTool(name, named) || (declaresWrites({ annotations }) && annotations?.idempotentHint !== true)
  );
}

interface SlotRequest {
  /** Tells this server from another that the same call passes through. Only a digest is stored. */
  server: string;
  tool: string;
  /** The arguments. A string is a shell command. */
  input: unknown;
  checkout: string;
  caller?: Caller | undefined;
  /** The client's tool use id, if it sends one. */
  callId?: string | undefined;
  /** Ends the wait for an identical call that is still running. */
  signal?: AbortSignal | undefined;
}

const TWIN_WAIT_MS = 10_000;
const TWIN_POLL_MS = 10;

const openTables = new Map<string, { table: SlotTable; inode: number | undefined }>();

/** A server keeps its ledger open, but never goes on writing to one that has been deleted. */
function tableOf(root: Root): SlotTable {
  const inode = (): number | undefined => statSync(ledgerFile(root), { throwIfNoEntry: false })?.ino;
  const open = openTables.get(root.path);
  if (open && open.inode === inode()) return open.table;
  const table = new SlotTable(root);
  openTables.set(root.path, { table, inode: inode() });
  return table;
}

type SlotAttempt =
  { kind: 'consumed' | 'covered' } | { kind: 'denied'; refusal: Refusal } | { kind: 'waiting'; twin: Slot };

/** Whether a proxy in front of this server has consumed a slot for this very call. */
const isOuterSlot = (slot: Slot, own: CallSlot): boolean =>
  slot.callId === own.callId && slot.seenBy !== own.seenBy && slot.owner !== own.owner && isUnderway(slot);

function tryConsume(table: SlotTable, own: CallSlot): SlotAttempt {
  reconcile(table, twinsOf(table, own));
  return table.transaction(() => {
    if (table.unknownWithDigest(own.digest).some((slot) => isOuterSlot(slot, own)))
      return { kind: 'covered' };
    const earlier = table.get(own.slot);
    if (earlier) return { kind: 'denied', refusal: duplicate(table.root, earlier) };
    const twins = twinsOf(table, own);
    const lost = twins.find((twin) => !isUnderway(twin));
    if (lost) return { kind: 'denied', refusal: held(table.root, lost) };
    if (twins[0]) return { kind: 'waiting', twin: twins[0] };
    table.insert(own);
    return { kind: 'consumed' };
  });
}

/** Whether this call is a retry depends on how a running twin ends, so it waits for that. */
async function consumeInTurn(root: Root, own: CallSlot, signal?: AbortSignal): Promise<boolean> {
  for (let awaited = '', deadline = 0; ; await sleep(TWIN_POLL_MS)) {
    signal?.throwIfAborted();
    let attempt;
    try {
      attempt = tryConsume(tableOf(root), own);
    } catch (error) {
      throw uncommitted(error);
    }
    if (attempt.kind === 'denied') throw attempt.refusal;
    if (attempt.kind !== 'waiting') return attempt.kind === 'consumed';
    if (attempt.twin.slot !== awaited) [awaited, deadline] = [attempt.twin.slot, Date.now() + TWIN_WAIT_MS];
    else if (Date.now() > deadline) throw held(root, attempt.twin);
  }
}

/**
 * Runs a call at most once. If `run` resolves, the outcome is known and acknowledged; if it rejects, the slot
 * stays UNKNOWN. A call that is denied or held throws a `Refusal`, and `run` is never called.
 */
export async function runInSlot<T>(root: Root, call: SlotRequest, run: () => Promise<T>): Promise<T> {
  const callId = call.callId || randomUUID();
  const own = slotFor({ ...call, kind: 'mcp', callId, owner: process.pid, witness: call.server });
  if (!(await consumeInTurn(root, own, call.signal))) return run();
  let ending: 'acknowledge' | 'abandon' = 'abandon';
  try {
    const result = await run();
    ending = 'acknowledge';
    return result;
  } finally {
    try {
      tableOf(root)[ending](own);
    } catch {
      // The caller must still hear what happened. The slot stays UNKNOWN, which is the safe side.
    }
  }
}
