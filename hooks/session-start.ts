#!/usr/bin/env node
import { liveClaudeSessions } from '../lib/agents/claude/sessions/live.ts';
import { isNews } from '../lib/sessions/notice.ts';
import { describeShift, findOrigin } from '../lib/sessions/origin.ts';
import { pruneCallRecords } from '../lib/store/call-records.ts';
import { pruneCwdRecords } from '../lib/store/cwd-records.ts';
import { readRegistry } from '../lib/store/registry.ts';
import { suggest } from '../lib/store/suggest.ts';
import { claimVoice } from '../lib/store/voice.ts';
import { realPath } from '../lib/system/files.ts';
import { recordCallerCwd } from './support/record.ts';
import { carryRemovedWorktrees } from './support/removed-worktrees.ts';
import { type HookPart, runHook } from './support/run.ts';
import { registerCaller } from './support/session.ts';
import { tellOfUnknownCalls } from './support/slots.ts';
import { readyCheckout } from './support/worktree.ts';

const dropOldRecords: HookPart = ({ root, payload }) => {
  const live = new Set([payload.sessionId, ...liveClaudeSessions(root).flatMap(({ id }) => id ?? [])]);
  pruneCwdRecords(root, { live });
  pruneCallRecords(root);
};

const tellOfMove: HookPart = ({ root, payload, client, origin }) => {
  const [shift] = payload.cwd.startsWith('/')
    ? findOrigin(readRegistry(root), realPath(payload.cwd)).shifts
    : [];
  // It is told only once, so only the install whose words get through may use that up.
  if (!shift || !claimVoice(root, payload.sessionId, client, origin) || !isNews(root, shift)) return {};
  const command = suggest(root, 'carry', '--apply', '-C', shift.to);
  return { notice: `rootbound: ${describeShift(shift)}. To bring its sessions along, run: ${command}` };
};

runHook(
  recordCallerCwd,
  tellOfMove,
  tellOfUnknownCalls,
  registerCaller,
  dropOldRecords,
  carryRemovedWorktrees,
  readyCheckout,
);
