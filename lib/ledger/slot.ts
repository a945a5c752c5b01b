type SlotState = 'consumed' | 'acknowledged';

/** docs/reference/formats.md explains each column. Times are milliseconds since 1970. */
export interface Slot {
  slot: string;
  callId: string;
  state: SlotState;
  kind: 'shell' | 'mcp' | 'once' | 'library' | 'carried';
  consumedAt: number;
  acknowledgedAt: number | null;
  exitStatus: number | null;
  tool: string | null;
  session: string | null;
  subagent: string | null;
  checkout: string | null;
  checkoutIdentity: string | null;
  digest: string | null;
  /** The process that waits for the outcome. */
  owner: number | null;
  /** 1 while the outcome may still arrive. */
  pending: 0 | 1;
  /** 1 for a command that its shell left running, so that the shell's end says nothing of its own. */
  detached: 0 | 1;
  /** The hook entries or servers that have seen the call, as digests with spaces between. */
  seenBy: string;
}

export type NewSlot = Pick<Slot, 'slot' | 'callId' | 'kind'> & Partial<Slot>;
