import type { ForeignRoot } from '../contract/foreign-root.ts';
import { editAgentCommsFile } from './edit-write.ts';
import { deleteFileSlots, ledgerFolders, readFileSlots } from './file-ledger.ts';
import { recopyGuardedRegistry } from './guard.ts';
import { planLocations } from './locations.ts';
import { refuseServedRoot } from './served.ts';

export const agentCommsRoot: ForeignRoot = {
  writer: 'agent-comms',
  refuseInUse: refuseServedRoot,
  planLocations,
  kinds: [editAgentCommsFile],
  slotFolders: ledgerFolders,
  readSlots: readFileSlots,
  deleteSlots: deleteFileSlots,
  mendSnapshot: recopyGuardedRegistry,
};
