import { unmarkCaller } from '../../lib/ledger/running.ts';
import { reconcileSession, unknownCallsNotice } from '../../lib/ledger/session.ts';
import type { HookPart } from './run.ts';

export const reportUnknownCalls: HookPart = ({ root, event }) => {
  const notice = unknownCallsNotice(root, event.caller.sessionId);
  return { notice, context: notice };
};

/** No hook fires after a refused call, so its slot is freed when the turn ends. */
export const freeRefusedSlots: HookPart = ({ root, event }) => {
  reconcileSession(root, event.caller.sessionId);
  unmarkCaller(root, event);
};
