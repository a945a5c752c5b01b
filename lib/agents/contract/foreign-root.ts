import type { Root } from '../../store/root.ts';
import type { Write, WriteKind } from '../../writes/write.ts';

/** A slot that is kept as files. */
export interface FileSlot {
  folder: string;
  slot: string;
  /** Empty if a crash came before it was written. */
  callId: string;
  acknowledged: boolean;
}

export interface LocationsPlan {
  title: string;
  writes: Write[];
  changed: number;
  counts: Record<string, number>;
  notes: string[];
}

/** A whole root that another program wrote, with a registry and a ledger of its own. */
export interface ForeignRoot {
  /** The program's name. */
  writer: string;
  refuseInUse: (root: Root, retired: boolean) => void;
  /** Plans to turn its absolute paths into locations. `from` is the root that wrote them, if the user named it. */
  planLocations: (root: Root, from: string | undefined) => LocationsPlan;
  kinds: WriteKind[];
  slotFolders: (root: string) => string[];
  readSlots: (folders: string[], progress: (text: string) => void) => FileSlot[];
  deleteSlots: (slots: FileSlot[], progress: (text: string) => void) => void;
  /** Makes files agree that a snapshot has caught in the middle of an update. */
  mendSnapshot: (original: string, copy: string) => void;
}
