import { reconcileSession, unknownCallsNotice } from '../../lib/ledger/session.ts';
import type { HookPart } from './run.ts';

export const tellOfUnknownCalls: HookPart = ({ root, payload }) => {
  const notice = unknownCallsNotice(root, payload.sessionId);
  return { notice, context: notice };
};

/** No hook fires after a refused call, so its slot is freed when the turn ends. */
export const freeRefusedSlots: HookPart = ({ root, payload }) => reconcileSession(root, payload.sessionId);
