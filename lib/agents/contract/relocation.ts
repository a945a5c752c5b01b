// How an agent's sessions get to another folder: by a move, a copy, a resume or an import. `lib/carry/place.ts`
// decides where each goes and under which id. An adapter knows only its own files.
import type { Line } from '../../formats/json-lines.ts';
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
  /** Where an undo puts it. */
  kept: string;
  modifiedMs: number;
}

export type StoredSession = Session & { cwd: string };

/** Its `cwd` is the exporting machine's, its `transcript` is staged, and `modifiedMs` is the time that it gets here. */
export type ArrivingSession = StoredSession & { files: UnpackedFile[] };

/** Who a session will be, and where it will run. */
interface Destination {
  id: string;
  cwd: string;
  /** The main checkout, whose memory it will use. Undefined leaves that as it is. */
  project: string | undefined;
  /** What has become of the folders that it names. */
  shifts: Shift[];
}

export interface FromStore extends Destination {
  /** With `resume`, only the session goes to another checkout: no folder has moved. */
  kind: 'move' | 'copy' | 'resume';
  session: StoredSession;
}

export interface FromBundle extends Destination {
  kind: 'import';
  session: ArrivingSession;
  /** An earlier state of it that is here, and that gets the new turns. */
  onto: Session | undefined;
  /** The linked worktree that holds `cwd`, if one does. */
  worktree: string | undefined;
  /** A new path for a file that a write needs. It is kept as long as the journal. */
  keptFile(): string;
}

export type Placement = FromStore | FromBundle;

/** A placement that nothing is in the way of, and the transcript that it gives. */
export type Placed<Kind extends Placement = Placement> = Kind & { transcript: string };

export interface PlaceOrder {
  root: Root;
  draft: Draft;
}

export interface RelocateOrder extends PlaceOrder {
  /** The id that another session has, or will have, at the destination. */
  idHere(id: string): string;
}

/** Where an agent keeps what it remembers of a project. */
export interface MemoryStore {
  /** The folders for these paths, and for the others that the client knows. They need not exist. */
  list(root: Root, paths: string[]): { path: string; folder: string }[];
  /** The folder to which a path's memory goes, from the folder `from` or a bundle. It may plan writes. */
  folderFor(order: PlaceOrder, path: string, from?: string): string;
  /** The sessions that are filed with a folder, if several paths can share one. */
  sessionsBeside?(root: Root, folder: string): Session[];
  /** Which of its files a bundle may hold, if not all. */
  isPortable?(name: string): boolean;
  /** Whether the model wrote this line of a transcript. */
  isFromModel(line: Line): boolean;
}

/** The prompts that the up arrow recalls. */
export interface PromptHistory {
  /** The keys that hold a prompt's session and its folder, and those that are the same on every machine. */
  keys: { session: string; folder?: string; identity: string[] };
  /** Set if `read` gives only the project's own. */
  isPerProject?: boolean;
  read(root: Root, project: string): Line[];
  add(order: PlaceOrder & Pick<FromBundle, 'keptFile'>, project: string, prompts: Line[]): void;
  /** Gives another folder to each prompt for which `destinationOf` has one. */
  refile?(
    order: PlaceOrder,
    destinationOf: (prompt: Line) => { to: string; copy: boolean } | undefined,
  ): void;
}

/** An earlier version of a file that a session has edited, which the client keeps for its rewind. */
export interface RewindCopy {
  name: string;
  path: string;
  /** The file that it is a copy of, if the transcript says. */
  original: string | undefined;
}

/** Its functions put writes in the draft, and themselves write only to `keptFile` paths. */
export interface Relocation {
  /** The file that would hold a session. */
  transcriptFor(order: PlaceOrder, placement: Placement): string;
  /** Whether another session keeps this id from being used. Without it, a taken transcript path says so. */
  isIdTaken?(order: PlaceOrder, placement: Placement): boolean;
  /** The id of a copy whose original has its id. Without it, such a copy is not made. */
  copyId?(id: string, cwd: string): string;
  /** For ids that are no UUIDs. It must keep the last 12 characters, by which forks of one session know each other. */
  forkId?(id: string, seed: string): string;
  /** Why a move must leave a session, if the store knows better than its path. */
  reasonToStay?(order: PlaceOrder, placement: FromStore): string | undefined;
  /** For a session whose own folder stays: whether it names one that moves, and so is to be relocated too. */
  namesMovedFolder?(root: Root, placement: FromStore): boolean;
  relocate(order: RelocateOrder, placements: Placed[]): void;

  /** Never credentials, trust or settings. */
  pack(root: Root, session: Session): PackedFile[];
  /** They are packed too, but for those of private files. */
  rewindCopies?(root: Root, session: Session): RewindCopy[];
  /** Those of the copies whose files a transcript holds whole. */
  shownWhole?(session: Session, copies: RewindCopy[]): RewindCopy[];
  /** Why nothing can be imported just now, and what to do about it. */
  obstacle?(root: Root): string | undefined;
  /** A key for each turn, oldest first, that is the same on every machine and in a fork. A carry's lines are no turns. */
  turns(root: Root, session: Session | ArrivingSession): string[];
  /** Whether new turns can take a session to another checkout. Otherwise it keeps the folder that `onto` has. */
  followsCheckout?: boolean;

  memory?: MemoryStore;
  prompts?: PromptHistory;
}
