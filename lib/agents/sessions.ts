import type { Line } from '../formats/json-lines.ts';
import type { Shift } from '../paths/shift.ts';
import type { Root } from '../store/root.ts';
import type { Environment } from '../system/environment.ts';
import type { Draft } from '../writes/draft.ts';
import type { WriteKind } from '../writes/write.ts';
import type { Cleanup } from './cleanup.ts';
import type { ConversationReader } from './conversation.ts';
import type { Travel } from './travel.ts';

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
}

/** A session as it is before a carry, and as it will be. */
export interface CarriedSession {
  before: Session;
  id: string;
  transcript: string;
  cwd: string;
}

export interface CarryOrder {
  root: Root;
  shifts: Shift[];
  /** The sessions that may be taken. Only those that a shift affects should be. */
  sessions: (Session & { cwd: string })[];
  /** Projects and checkouts among the shifted folders, by their old paths. They may have no session. */
  folders: string[];
  draft: Draft;
}

export interface Launch {
  command: string[];
  env: Environment;
}

/** Where an agent's sessions are, whose they are, and how they move and resume. */
export interface SessionsPart {
  /** Every session in the agent's store. It may leave out those outside `within`, and those right in `except`. */
  list(root: Root, within?: string[], except?: string[]): Session[];
  live?(root: Root, sessions: Session[]): LiveSession[];
  carry?: {
    /** Adds writes to the draft, and writes nothing itself. */
    plan(order: CarryOrder): CarriedSession[];
    /** The kinds of write that are this agent's own. */
    kinds: WriteKind[];
  };
  resumeCommand?(root: Root, session: Session, args: string[]): Launch;
  recognise?: {
    /** Says which of the agent's files a parsed line is from. */
    kindOf(line: Line): 'transcript' | 'prompt history' | undefined;
    /** Sets of plain words. Each such line has all the words of one set, in quotes. A commit with no such line starts no check. */
    telltales: string[][];
  };
  /** The variable in which the agent gives its shell commands the session's id. */
  sessionVariable?: string;
  /** The session that this process now works for, where the one in that variable may be an earlier one. */
  presentSession?(root: Root): string | undefined;
  /** How its ids start, if they are no UUIDs. `resume` never takes such a word for one to search for. */
  idPrefix?: string;
  /** For `why` and search. Loaded on demand, like `cleanup`, because session hooks need neither. */
  conversation?(): Promise<ConversationReader>;
  /** For `export` and `import`. Its own kinds of write go in `carry.kinds`. */
  travel?(): Promise<Travel>;
  /** Only for a client that deletes old sessions. */
  cleanup?(): Promise<Cleanup>;
}
