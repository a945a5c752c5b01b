// What was said and edited in a session, in terms that do not depend on how its agent stores it.
import type { Root } from '../../store/root.ts';
import type { Session } from './sessions.ts';

/** What the user typed or the agent answered. Tool output, reasoning and text that the client adds are no message. */
export interface Message {
  role: 'user' | 'agent';
  text: string;
  /** NaN if it was not recorded. */
  timeMs: number;
}

export type FileChange =
  /** The hunks of a diff. Each line starts with `+`, `-` or a space. The most exact kind: give it where it is known. */
  | { kind: 'patch'; hunks: string[][] }
  | { kind: 'replace'; before: string; after: string; everywhere: boolean }
  /** The whole file, over whatever was there. */
  | { kind: 'write'; text: string }
  /** Text of the file that the agent was shown. It tells which lines of a later `write` or `replace` are new. */
  | { kind: 'read'; text: string };

/** `path` is absolute, and may be from before a carry. */
export type FileEvent = FileChange & { path: string; timeMs: number };

export interface ConversationReader {
  /** Oldest first. With `holding`, it may leave out those that lack this text in any letter case. */
  messages(root: Root, session: Session, holding?: string): Iterable<Message>;
  /** What succeeded, oldest first. It may leave out files whose base name is not among `names`. */
  fileEvents(root: Root, session: Session, names: string[]): FileEvent[];
  /** Subagents that `list` does not give, as sessions with a `parent`. */
  subagents?(root: Root, session: Session): Session[];
}
