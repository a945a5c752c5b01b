// What makes two calls one call, and what makes one a retry of the other.
import { createHash } from 'node:crypto';
import { sortKeys } from '../store/call-records.ts';
import type { Caller } from '../store/cwd-records.ts';
import { folderIdentity } from '../system/folder-identity.ts';
import { unlessMissing } from '../system/refusal.ts';
import type { NewSlot, Slot } from './slot.ts';
import type { SlotTable } from './table.ts';

interface CallIdentity {
  kind: 'shell' | 'mcp';
  tool: string;
  /** A tool's arguments, or a shell command. */
  input: unknown;
  checkout: string;
  callId: string;
  caller?: Caller | undefined;
  /** The process that waits for the outcome. */
  owner: number | undefined;
  /** Which hook entry or server sees the call. One call can pass several. */
  witness: string;
}

export type CallSlot = NewSlot & Pick<Slot, 'owner' | 'seenBy'> & { digest: string; checkout: string };

const digestOf = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts, sortKeys)).digest('hex').slice(0, 32);

/** A command is the same whichever tool runs it, and whatever description the model gives it. */
export const commandDigest = (command: string): string => digestOf(command.trim());

const inputDigest = ({ tool, input }: CallIdentity): string =>
  typeof input === 'string' ? commandDigest(input) : digestOf(tool, input ?? {});

/** A folder's identity, as the ledger stores it. Without a time of birth it would not be one. */
function folderBirth(path: string): string | null {
  const { inode, born = '0' } = unlessMissing(() => folderIdentity(path)) ?? {};
  return born === '0' ? null : `${inode}-${born}`;
}

export function slotFor(call: CallIdentity): CallSlot {
  const { kind, tool, checkout, callId, caller } = call;
  const digest = inputDigest(call);
  // Some gateways reuse call ids, so without a session the client's process keeps them apart.
  const scope = caller ? [caller.sessionId, caller.agentId] : process.ppid;
  return {
    slot: digestOf(scope, checkout, callId, digest),
    callId,
    kind,
    tool,
    session: caller?.sessionId ?? null,
    subagent: caller?.agentId ?? null,
    checkout,
    checkoutIdentity: folderBirth(checkout),
    digest,
    owner: call.owner ?? null,
    pending: 1,
    seenBy: digestOf(call.witness).slice(0, 8),
  };
}

/** The UNKNOWN slots of which this call may be a retry. */
export const twinsOf = (table: SlotTable, own: CallSlot): Slot[] =>
  table
    .unknownWithDigest(own.digest)
    .filter(
      ({ slot, checkout, checkoutIdentity }) =>
        slot !== own.slot &&
        (checkout === own.checkout ||
          (checkoutIdentity !== null && checkoutIdentity === own.checkoutIdentity)),
    );
