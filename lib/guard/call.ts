// An edit, a command or an MCP call, in the one form that the guard judges.
import type { Checkout } from '../checkout/checkout.ts';
import type { Effect, Trace } from '../shell/effects.ts';
import type { Caller } from '../store/cwd-records.ts';

/** An effect is listed once for each checkout that it falls on, of whichever project, or once with none. */
export interface Change {
  /** That of an edit or an MCP call has an empty `part`. */
  effect: Effect;
  checkout: Checkout | undefined;
}

export interface CheckoutChange extends Change {
  checkout: Checkout;
}

export interface TracedCommand {
  text: string;
  /** The absolute folder in which it starts. */
  folder: string;
  /** Undefined if it is too long to be read. */
  trace: Trace | undefined;
  /** What another command would change, if it were started in the same folder. */
  changesOf(text: string): Change[];
}

/** Who makes a call, whichever entrance it came by. */
export interface CallSource {
  caller: Caller | undefined;
  /** The absolute folder in which the caller stands. */
  cwd: string;
  /** The client's id, which is the same for all hooks that see one call. */
  callId?: string | undefined;
  /** Whether a question reaches the user. If not, it becomes a refusal. */
  canAsk: boolean;
  /** Set if a hook reports the call. */
  hook?: { agent: string; client: number | undefined; install: string } | undefined;
}

export interface Call extends CallSource {
  /** In order. */
  changes: Change[];
  /** Equal for a call and its repeat. */
  input: unknown;
  command?: TracedCommand;
  /** The name of the tool that makes an edit. */
  tool?: string | undefined;
  /** For a tool that may only read. What it would be told is wanted, and it binds nothing. */
  isGuess?: boolean;
  /** For a tool with no path, which may change no file at all. It is judged by where its caller stands. */
  ignoresBinding?: boolean;
}

/** A longer command is not read, so that no hook is kept waiting. */
export const MAX_COMMAND_LENGTH = 2 ** 20;
