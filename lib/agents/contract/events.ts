// What a client's hook reports and is told, in rootbound's own terms.
import type { Caller } from '../../store/cwd-records.ts';

/** The scripts in hooks/ that a client may start. Each agent says which of its own events start which. */
export const HOOK_SCRIPTS = [
  'session-start',
  'user-prompt-submit',
  'pre-tool-use',
  'post-tool-use',
  'pre-shell',
  'post-shell',
  'subagent-start',
  'stop',
  'session-end',
] as const;

export type HookScript = (typeof HOOK_SCRIPTS)[number];

export type CommandOutcome =
  | { kind: 'finished'; status: number }
  | { kind: 'background'; task: string }
  /** It never started. */
  | { kind: 'refused' }
  /** It was interrupted or killed, and may or may not have taken effect. */
  | { kind: 'lost' };

/** What every event says. A text that the client left out, or sent with a wrong type, is empty. */
export interface EventSource {
  /** The name of the agent whose client started the hook. */
  agent: string;
  caller: Caller;
  /** The caller's folder before the call. */
  cwd: string;
  /** Where the client was started. */
  launchFolder: string;
  transcript: string;
  /** The client's process id. */
  client: number | undefined;
  /** Whether the client can put a question to the user. If not, `ask` becomes a refusal. */
  canAsk: boolean;
  /** Which install started the hook. Both do, when the plugin is loaded beside `init`. */
  install: 'plugin' | 'settings';
}

interface EditDetail {
  /** As the model typed them. */
  paths: string[];
  /** Those of `paths` that it deletes or moves away. */
  deleted?: string[];
  /** Those of which it changes only a part. Any other is written whole. */
  partial?: string[];
  tool?: string;
  /** The tool's whole input, by which a repeat is known. */
  input?: unknown;
  callId?: string | undefined;
}

export interface CommandDetail {
  command: string;
  /** Where it starts. Some clients let a call name a folder other than the caller's. */
  folder: string;
  /** The name or path of the shell that runs it, if that is known. */
  shell?: string | undefined;
  /** The client shows the model nothing before a command, so a `context` waits for its end. */
  defersContext?: boolean;
  /** Some clients have no id for a call. */
  callId: string | undefined;
}

/** A start that is no new session, or the client's own move into or out of a worktree. */
export type SessionCause = 'resumed' | 'forked' | 'compacted' | 'entered' | 'exited';

export type EventDetail =
  | ({ kind: 'edit' } & EditDetail)
  | ({ kind: 'command' } & CommandDetail)
  | ({ kind: 'outcome'; outcome: CommandOutcome } & CommandDetail)
  /** `tool` is the client's name for it. Only its own agent looks inside `server`. */
  | { kind: 'mcp-call'; callId: string; tool: string; input: Record<string, unknown>; server?: unknown }
  /** The client's own tool is about to delete the worktree that the caller has entered. */
  | { kind: 'remove-worktree'; tool: string }
  | { kind: 'resource-read'; uri: unknown }
  /** A start, a prompt or an end, or a call that is none of the above. The script that was started tells which. */
  | {
      kind: 'session';
      cause?: SessionCause | undefined;
      /** For a fork, the transcript that has its parent's id, if that is not its own. */
      parentIn?: string;
    };

export type HookEvent = EventSource & EventDetail;

/** Why a call may not run, or may only if the user agrees. */
export interface Objection {
  decision: 'deny' | 'ask';
  reason: string;
}

export interface HookReply {
  /** For a call that is about to run. */
  objection?: Objection | undefined;
  /** For a prompt: why it is stopped. */
  block?: string | undefined;
  /** Shown to the user. */
  notice?: string | undefined;
  /** Shown to the model. */
  context?: string | undefined;
}
