#!/usr/bin/env node
import { markReported } from '../lib/sessions/notice.ts';
import { describeShift, findOrigin } from '../lib/sessions/origin.ts';
import { pruneIdleRecords } from '../lib/sessions/records.ts';
import { pruneCallRecords } from '../lib/store/call-records.ts';
import { claimHookOutput } from '../lib/store/hook-output.ts';
import { readRegistry } from '../lib/store/registry.ts';
import { suggest } from '../lib/store/suggest.ts';
import { realPath } from '../lib/system/files.ts';
import { noteClient, reportBorrowedCode, reportNeighbours } from './support/others.ts';
import { carryRemovedWorktrees } from './support/removed-worktrees.ts';
import { type HookPart, runHook } from './support/run.ts';
import { reportStaleOverrides } from './support/servers.ts';
import { bindCaller, registerCaller } from './support/session.ts';
import { reportUnknownCalls } from './support/slots.ts';
import { readyCheckout } from './support/worktree.ts';

const dropOldRecords: HookPart = ({ root, event }) => {
  pruneIdleRecords(root, {}, event.caller.sessionId);
  pruneCallRecords(root);
};

const reportMove: HookPart = ({ root, event }) => {
  const [shift] = event.cwd.startsWith('/') ? findOrigin(readRegistry(root), realPath(event.cwd)).shifts : [];
  // A move is reported once, so only the install whose output is shown may mark it.
  if (!shift || !claimHookOutput(root, event) || !markReported(root, shift)) return {};
  const command = suggest(root, 'carry', '--apply', '-C', shift.to);
  return { notice: `rootbound: ${describeShift(shift)}. To bring its sessions along, run: ${command}` };
};

runHook(
  'session-start',
  reportMove,
  reportUnknownCalls,
  bindCaller,
  registerCaller,
  noteClient,
  dropOldRecords,
  carryRemovedWorktrees,
  readyCheckout,
  reportNeighbours,
  reportBorrowedCode,
  reportStaleOverrides,
);
