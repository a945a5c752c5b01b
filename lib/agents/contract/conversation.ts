// What was said and done in a session, in terms that do not depend on how its agent stores it.
import type { Line } from '../../formats/json-lines.ts';
import type { Root } from '../../store/root.ts';
import type { Launch, Session } from './sessions.ts';

/** What the user typed or the agent answered. Tool output, reasoning and text that the client adds are no message. */
export interface Message {
  /** A `title` is a name that the user gave the session. */
  role: 'user' | 'agent' | 'title';
  text: string;
  /** NaN if it was not recorded. */
  timeMs: number;
  /** The client ran it by itself, as it does `!ls` or `/model opus`. It asks the agent for nothing. */
  isLocal?: boolean;
}

export const isPrompt = ({ role, isLocal }: Omit<Message, 'timeMs'>): boolean => role === 'user' && !isLocal;

export type FileChange =
  /** The hunks of a diff. Each line starts with `+`, `-` or a space. The most exact kind: give it where it is known. */
  | { kind: 'patch'; hunks: string[][] }
  | { kind: 'replace'; before: string; after: string; everywhere: boolean }
  /** The whole file, over whatever was there. */
  | { kind: 'write'; text: string }
  /** It was changed or deleted, and no more is known. */
  | { kind: 'touch' }
  /** Text of the file that the agent was shown. It tells which lines of a later `write` or `replace` are new. */
  | { kind: 'read'; text: string };

/** `path` is absolute, and may be from before a carry. */
export type PathChange = FileChange & { path: string };

export type FileEvent = PathChange & { timeMs: number };

export interface CallResult {
  /** `exited`: a command ran, and its status was not 0. `failed`: the call was refused, or did nothing. */
  status: 'succeeded' | 'exited' | 'failed';
  /** What the agent was shown. */
  output: string;
  /** The client's own account of what the call changed. Without one, the call's arguments are read. */
  changes?: PathChange[] | undefined;
  /** How files differed after a command from before it. Others may have written them meanwhile. */
  differences?: PathChange[] | undefined;
}

export interface ToolCall {
  name: string;
  input: Line;
  /** The command line, if the tool is a shell. */
  command?: string | undefined;
  cwd: string;
  timeMs: number;
  /** Undefined if it has none yet. It may read the transcript, so ask before the iteration has ended. */
  result(): CallResult | undefined;
}

export type Step = (
  ({ kind: 'message' } & Message) | ({ kind: 'call' } & ToolCall) | { kind: 'compaction'; timeMs: number }
) & {
  /** The user went back to before it, and the agent no longer knows it. */
  isRewound: boolean;
};

export interface Reading {
  /** Is told of each line that cannot be read, by a text that is the same whenever that line is met. */
  onUnreadable?: ((line: string) => void) | undefined;
}

/** A new session that starts from a hand-over. */
interface Opening {
  /** The first prompt. It holds nothing private, so it may stand in a command line. */
  prompt: string;
  /** A private file, alone in its folder. */
  file: string;
  /** What the user passes on to the client. */
  args: string[];
  hasTerminal: boolean;
}

/** Everything comes oldest first, and is read as it is asked for. */
export interface ConversationReader {
  /** The whole conversation, with what came before a compaction. */
  steps(root: Root, session: Session, reading?: Reading): Iterable<Step>;
  /** Its messages alone, and sooner. With `holding`, it may leave out those that lack this text in any letter case. */
  messages(root: Root, session: Session, reading?: Reading & { holding?: string }): Iterable<Message>;
  /** Its calls alone. With `names`, it may leave out those that mention no file with one of these base names. */
  calls(root: Root, session: Session, names?: string[]): Iterable<ToolCall>;
  /** Subagents that `list` does not give, as sessions with a `parent`. */
  subagents?(root: Root, session: Session): Session[];
  /** How to start the client so that it reads a hand-over. With `readsInput`, that comes on standard input. */
  open(root: Root, opening: Opening): Launch & { readsInput: boolean };
}
