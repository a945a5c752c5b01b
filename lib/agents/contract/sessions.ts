import type { Line } from '../../formats/json-lines.ts';
import type { Shift } from '../../paths/shift.ts';
import type { Root } from '../../store/root.ts';
import type { Environment } from '../../system/environment.ts';
import type { Draft } from '../../writes/draft.ts';
import type { WriteKind } from '../../writes/write.ts';
import type { Cleanup } from './cleanup.ts';
import type { ConversationReader } from './conversation.ts';
import type { Placed, Relocation, StoredSession } from './relocation.ts';

export interface Session {
  agent: string;
  id: string;
  transcript: string;
  /** The folder that owns it, as its transcript says. */
  cwd: string | undefined;
  modifiedMs: number;
  title?: string | undefined;
  branch?: string | undefined;
  /** The worktree that the agent bound it to, and the folder from which it entered. */
  worktree?: { path: string; enteredFrom: string } | undefined;
  /** It is carried like the others, but is no conversation to list or resume. */
  auxiliary?: boolean | undefined;
  /** For a subagent, the id of the session that started it. */
  parent?: string | undefined;
  /** Why it cannot be understood. It is then named, and left alone. */
  unreadable?: string | undefined;
}

export interface LiveSession {
  pid: number;
  id: string | undefined;
  cwd: string | undefined;
  /** A sentence for a user who believes that it has ended. */
  advice?: string;
}

export interface CarryOrder {
  root: Root;
  shifts: Shift[];
  /** The sessions that may be taken. Only those that a shift affects should be. */
  sessions: StoredSession[];
  /** Projects and checkouts among the shifted folders, by their old paths. They may have no session. */
  folders: string[];
  draft: Draft;
  /** Whether a shift leaves its old path free, so that settings which name it may be changed and not just added to. */
  vacates: (shift: Shift) => boolean;
  /** Each file of this name, relative to a checkout or a session's folder. */
  projectFiles: (name: string) => ProjectFile[];
}

export interface ProjectFile {
  /** Where it will be when it is written, and where it is now. */
  file: string;
  source: string;
  /** It lies outside the shifted folders, so the original of a copy uses it too. */
  isShared: boolean;
  /** A tracked file is never changed. Asking starts git. */
  isTracked?: () => boolean;
}

/** A file or a folder to search for a project's old path. Logs and caches with the usual names are left out. */
export interface ResiduePlace {
  path: string;
  /** What else to leave out, such as old messages. It is tried on paths relative to `path`. */
  except?: RegExp;
}

export interface Launch {
  command: string[];
  env: Environment;
}

/** Where an agent's sessions are, whose they are, and how they move and resume. */
export interface SessionsPart {
  /** Every session in the agent's store. It may leave out those outside `within`, and those right in `except`. */
  list(root: Root, within?: string[], except?: string[]): Session[];
  /** The sessions with this id, for an agent that can find them without reading all. */
  withId?(root: Root, id: string): Session[];
  /** Given no sessions, it still names each client that is running. */
  live?(root: Root, sessions: Session[]): LiveSession[];
  /** Set if `live` has only processes and file times to go by. What the hooks saw then counts for more. */
  guessesLive?: boolean;
  /** Both functions add writes to the draft, and write nothing themselves. */
  carry?: {
    /** Comes before the sessions are placed. It returns the order as this agent needs it. */
    prepare?(order: CarryOrder): CarryOrder;
    /** Carries what is no session, memory or prompt: trust, settings, indexes. */
    plan?(order: CarryOrder, placed: Placed[]): void;
    /** Loaded on demand, because session hooks seldom need it. */
    relocation(): Promise<Relocation>;
    /** The kinds of write that are this agent's own. */
    kinds: WriteKind[];
  };
  residue?: {
    /** The agent's config and store. */
    places(root: Root): ResiduePlace[];
    /** Its settings in a project, relative to a checkout. */
    projectPaths: string[];
  };
  /** The variables that have moved its store, as a process that starts with none needs them. */
  storeVariables?(root: Root): Environment;
  /** Files that each hold many sessions, and credentials too. None is registered as a transcript. */
  databases?(root: Root): string[];
  /** The client's name, if it turns git hooks off in its shell. Its commits are then neither checked nor linked. */
  skipsGitHooks?: string;
  /** Set if a resumed session works where its client is started. Others go back to the folder that they have on record. */
  resumesAnywhere?: boolean;
  resumeCommand?(root: Root, session: Session, args: string[]): Launch;
  recognise?: {
    /** Says which of the agent's files a parsed line is from. */
    kindOf(line: Line): 'transcript' | 'prompt history' | undefined;
    /** Sets of plain words. Each such line has all the words of one set, in quotes. A commit with no such line starts no check. */
    telltales: string[][];
    /** For files that are no JSON Lines. `start` is the first 256 KiB as latin1. Some line of each holds one of `telltaleLines`, which are plain texts. */
    document?: { isTranscript(start: string): boolean; telltaleLines: string[] };
  };
  /** The variable in which the agent gives its shell commands the session's id. */
  sessionVariable?: string;
  /** How its ids start, if they are no UUIDs. `resume` never takes such a word for one to search for. */
  idPrefix?: string;
  /** For `why` and search. Loaded on demand, like `cleanup`, because session hooks need neither. */
  conversation?(): Promise<ConversationReader>;
  /** Only for a client that deletes old sessions. */
  cleanup?(): Promise<Cleanup>;
}
