import { liveClaudeSessions } from '../agents/claude/sessions/live.ts';
import { pruneCallRecords } from '../store/call-records.ts';
import { pruneCwdRecords } from '../store/cwd-records.ts';
import type { Upkeep } from './types.ts';

export const recordsUpkeep: Upkeep = {
  prune({ root, dryRun, olderThanMs }) {
    const live = new Set(liveClaudeSessions(root).flatMap(({ id }) => id ?? []));
    return [
      { what: 'session record', count: pruneCwdRecords(root, { dryRun, olderThanMs, live }) },
      { what: 'call record', count: pruneCallRecords(root, { dryRun, olderThanMs }) },
    ];
  },
};
