// No hook fires when a call is refused, or when a background task ends. Only the transcript says so.
import type { CommandOutcome } from '../agents/contract/events.ts';
import { commandLogs } from '../agents/hook-codecs.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { isRunning, pause } from '../system/process.ts';
import { hasKnownEnd } from './outcome.ts';
import type { Slot } from './slot.ts';
import type { SlotTable } from './table.ts';

/** The client writes its transcript a moment after the fact. */
const TRANSCRIPT_LAG_MS = 2000;
const POLL_MS = 25;

export function applyOutcome(table: SlotTable, slot: Slot, outcome: CommandOutcome): void {
  if (outcome.kind === 'refused') table.release(slot);
  else if (hasKnownEnd(outcome, slot.detached === 1)) table.acknowledge(slot, outcome.status);
  else if (outcome.kind !== 'background') table.abandon(slot);
}

/** A slot does not say whose it is, so the agent that has its session's transcript answers. */
function readLog(root: Root, slot: Slot): { hasTranscript: boolean; outcome?: CommandOutcome | undefined } {
  const caller = { sessionId: slot.session ?? '', agentId: slot.subagent ?? undefined };
  for (const log of commandLogs) {
    const files = log.files(root, caller);
    if (files.length === 0) continue;
    return {
      hasTranscript: true,
      outcome: log.outcome(files, { caller, callId: slot.callId, startedMs: slot.consumedAt }),
    };
  }
  return { hasTranscript: false };
}

/**
 * Brings shell slots up to date with their transcripts. `idle` is a caller that has moved on from these calls,
 * so that a result which is missing is only late, and worth a short wait.
 */
export function reconcile(table: SlotTable, slots: Slot[], idle?: Caller): void {
  const deadline = Date.now() + TRANSCRIPT_LAG_MS;
  for (const slot of slots.filter(({ kind, pending }) => kind === 'shell' && pending)) {
    // Asked first: what a dead client wrote is all that it will write.
    const ownerGone = slot.owner !== null && !isRunning(slot.owner);
    const isDue = !ownerGone && slot.session === idle?.sessionId && slot.subagent === (idle.agentId ?? null);
    let log = readLog(table.root, slot);
    // A session that keeps no transcript must not wait at every turn.
    const mayArrive = (): boolean => log.hasTranscript || Date.now() - slot.consumedAt < TRANSCRIPT_LAG_MS;
    for (; !log.outcome && isDue && mayArrive() && Date.now() < deadline; log = readLog(table.root, slot))
      pause(POLL_MS);
    if (log.outcome && log.outcome.kind !== 'background') applyOutcome(table, slot, log.outcome);
    else if (ownerGone) table.abandon(slot);
  }
}

/** The UNKNOWN slots of one session, or of all, after their transcripts have been read. */
export function unknownSlots(table: SlotTable, sessionId?: string, idle?: Caller): Slot[] {
  reconcile(table, table.unknown(sessionId), idle);
  return table.unknown(sessionId);
}
