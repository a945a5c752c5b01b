import { pruneBindings } from '../sessions/bindings.ts';
import { pruneIdleRecords } from '../sessions/records.ts';
import { pruneCallRecords } from '../store/call-records.ts';
import type { Upkeep } from './types.ts';

export const recordsUpkeep: Upkeep = {
  prune({ root, dryRun, olderThanMs }) {
    return [
      { what: 'session record', count: pruneIdleRecords(root, { dryRun, olderThanMs }) },
      { what: 'call record', count: pruneCallRecords(root, { dryRun, olderThanMs }) },
      { what: 'binding', count: pruneBindings(root, dryRun) },
    ];
  },
};
