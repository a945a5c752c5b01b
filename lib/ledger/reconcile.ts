// No hook fires when a call is refused, or when a background task ends. Only the transcript says so.
import type { Caller } from '../store/cwd-records.ts';
import { isRunning, pause } from '../system/process.ts';
import { type Outcome, recordedOutcome, transcriptsOf } from './shell-outcome.ts';
import type { Slot } from './slot.ts';
import type { SlotTable } from './table.ts';

/** The client writes its transcript a moment after the fact. */
const TRANSCRIPT_LAG_MS = 2000;
const POLL_MS = 25;

export function applyOutcome(table: SlotTable, slot: Slot, outcome: Outcome): void {
  if (outcome.kind === 'refused') table.release(slot);
  else if (outcome.kind === 'lost') table.abandon(slot);
  else if (outcome.kind === 'finished' && !slot.detached) table.acknowledge(slot, outcome.status);
  else if (outcome.kind === 'finished') table.abandon(slot);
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
    const read = (): Outcome | undefined => recordedOutcome(transcriptsOf(table.root, slot), slot);
    let outcome = read();
    // A session that keeps no transcript must not wait at every turn.
    const isKept = (): boolean =>
      Date.now() - slot.consumedAt < TRANSCRIPT_LAG_MS || transcriptsOf(table.root, slot).length > 0;
    for (; !outcome && isDue && isKept() && Date.now() < deadline; outcome = read()) pause(POLL_MS);
    if (outcome && outcome.kind !== 'background') applyOutcome(table, slot, outcome);
    else if (ownerGone) table.abandon(slot);
  }
}

/** The UNKNOWN slots of one session, or of all, once their transcripts have been heard. */
export function unknownSlots(table: SlotTable, sessionId?: string, idle?: Caller): Slot[] {
  reconcile(table, table.unknown(sessionId), idle);
  return table.unknown(sessionId);
}
