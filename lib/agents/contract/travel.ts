// How an agent's sessions go into a bundle, and come out of one on another machine.
import type { Shift } from '../../paths/shift.ts';
import type { Root } from '../../store/root.ts';
import type { Draft } from '../../writes/draft.ts';
import type { Session } from './sessions.ts';

/** A file for a bundle. Its `name` is relative, and means something only to the agent that packed it. */
export type PackedFile =
  /** With `isLog`, it may be growing, and is packed up to its last whole line. */
  | { name: string; path: string; isLog?: boolean }
  | { name: string; content: Buffer }
  /** Too large to hold. It is read twice, and must be the same both times. */
  | { name: string; chunks: () => Iterable<Buffer> };

/** A file out of a bundle, in the private staging folder. It has been checked against its digest, and nothing else. */
export interface UnpackedFile {
  name: string;
  path: string;
  modifiedMs: number;
}

export interface ArrivingSession {
  id: string;
  /** Its folder on the machine that exported it. */
  cwd: string;
  /** The time that it gets here: its own, unless the next clean-up would then delete it. */
  modifiedMs: number;
  files: UnpackedFile[];
}

/** Who an arriving session is here, and where it runs. */
export interface Destination {
  id: string;
  cwd: string;
  /** From the exporting machine's paths to this one's. */
  shifts: Shift[];
  /** The linked worktree that holds `cwd`, if one does. */
  worktree: string | undefined;
}

export interface ImportOrder {
  root: Root;
  draft: Draft;
  /** This clone. */
  project: string;
  /** Whether a folder is in one of this clone's checkouts. */
  isOwn: (folder: string) => boolean;
  /** A new path for a file that a write needs. It is kept as long as the journal. */
  keptFile(): string;
  /** The id under which another session of the bundle is, or will be, here. */
  idHere(id: string): string;
}

export interface ProjectScope {
  project: string;
  /** Whether a folder is in one of the project's checkouts. */
  isOwn: (folder: string) => boolean;
  /** The sessions that are exported. */
  ids: Set<string>;
  /** Whether the user asked for only some of the project's. */
  isNarrowed: boolean;
}

/** `add`, `extend` and `addProject` put writes in the draft, and themselves write only to `keptFile` paths. */
export interface Travel {
  /** Never credentials, trust or settings. */
  pack(root: Root, session: Session): PackedFile[];
  /** What belongs to the project and to no session, such as memory and prompt history. */
  packProject?(root: Root, scope: ProjectScope): PackedFile[];
  /** Why nothing can be imported just now, and what to do about it. */
  obstacle?(root: Root): string | undefined;
  /** A key for each turn, oldest first, that is the same on every machine and in a fork. A carry's lines are no turns. */
  turnsHere(root: Root, session: Session): string[];
  turnsArriving(session: ArrivingSession): string[];
  /** Whether another project in this store has a session that keeps this id from being used in `cwd`. */
  isIdTaken(order: ImportOrder, id: string, cwd: string): boolean;
  /** For ids that are no UUIDs. It must keep the last 12 characters, by which forks of one session know each other. */
  forkId?(id: string, seed: string): string;
  /** Adds a session that is not here, and returns the path of its transcript. */
  add(order: ImportOrder, session: ArrivingSession, destination: Destination): string;
  /** Gives `local` the turns that only the arriving one has, and returns the path of its transcript. */
  extend(order: ImportOrder, session: ArrivingSession, destination: Destination, local: Session): string;
  /** Whether `extend` can take a session to another checkout. Otherwise it gets the folder that `local` has. */
  followsCheckout?: boolean;
  /** `folderHere` gives the folder for one of the exporting machine, or undefined if that was not the project's. */
  addProject?(
    order: ImportOrder,
    files: UnpackedFile[],
    folderHere: (old: string) => string | undefined,
  ): void;
}
