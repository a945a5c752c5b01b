import type { Root } from '../../store/root.ts';
import type { WriteKind } from '../../writes/write.ts';
import type { HookEvent } from './events.ts';
import type { CarryOrder } from './sessions.ts';

export type McpEvent = Extract<HookEvent, { kind: 'mcp-call' }>;

export interface ServerEntry {
  name: string;
  /**
   * Only `local` and `user` servers are edited. A `project` server is in a file that the team shares, and a `session`
   * server was given on the client's command line.
   */
  scope: 'local' | 'project' | 'user' | 'plugin' | 'session';
  /** The project or the file that it belongs to. A user's server has none. */
  owner: string | undefined;
  file: string;
  /** The entry as the client stores it. Only its own agent looks inside. */
  stored: Record<string, unknown>;
  /** The command and its arguments. A remote or malformed server has none. */
  words: string[] | undefined;
  /** The names of the variables that the entry sets. */
  variables: string[];
  /** Where it is started, if not in the session's folder. */
  folder?: string | undefined;
}

/** Where to look for wrapped servers, besides the user's files of today. */
export interface ServerPlaces {
  folders: string[];
  /** The user's files from when a variable had moved the client's folder. */
  files: string[];
}

/** A client's servers, as they were at one moment. */
export interface ServerConfig {
  /** Those that a client started in `cwd` would see, the winning one of each name first. */
  at(cwd: string): ServerEntry[];
  /** At least the wrapped ones among the user's, and among those of every project that is known or in `places`. */
  maybeWrapped(places: ServerPlaces): ServerEntry[];
  /** The file that takes an override of a shared server, if the client has one. */
  overridesFile?: string;
  /** Why a server must not be wrapped, as when an override would start it unasked. */
  whyDeclined(cwd: string, server: ServerEntry): string | undefined;
  /** Set if the client allows or denies this server by its command, so that a wrapper would change whether it runs. */
  whyPinned(cwd: string, name: string, command: string[]): string | undefined;
  /** Whether the user, and not the repository, has agreed that the client starts this shared server. */
  isApproved(cwd: string, shared: ServerEntry): boolean;
}

export type ServerEdit =
  | { kind: 'set-command'; server: ServerEntry; words: string[] }
  /** Hides a shared server behind a local one that differs only in its command. */
  | { kind: 'override'; shared: ServerEntry; cwd: string; words: string[] }
  | { kind: 'remove'; server: ServerEntry };

/** What a server can learn from, and must know of, the client that calls it. */
export interface McpClient {
  /** The key in a request's `_meta` that holds the id that the client's hooks give the call. */
  callIdKey?: string;
  /** The variable in which the client gives a stdio server its session's id. */
  sessionVariable?: string;
  /** The session that a process is in now, if it is this client. */
  sessionOfProcess?(root: Root, pid: number): string | undefined;
  /** The client's name in MCP, if it shows the model only the structured part of a result. */
  structuredOnlyName?: string;
  /** Whether its servers get the variables that choose the root. */
  passesEnvironment?: boolean;
}

/** Where a client's MCP servers are configured, and how to edit an entry. */
export interface ServersPart {
  read(root: Root): ServerConfig;
  /** Makes the edits that `plan` gives for the file as it is under the client's lock. Returns whether it changed. */
  edit(root: Root, plan: (config: ServerConfig) => ServerEdit[]): boolean;
  /** Whether an override still matches its shared server in all but the command. */
  mirrors?(override: ServerEntry, shared: ServerEntry): boolean;
  /** How a user replaces a plugin's server by one of their own that runs `words`. */
  replacePlugin?(server: ServerEntry, words: string[]): { advice: string; next: string[] };
  /** The server that a call goes to. Only for a client whose sessions can leave their servers behind. */
  serverOfCall?(root: Root, event: McpEvent): ServerEntry | undefined;
  /** Has the paths in its entries follow a move, unless its sessions' part does. */
  carry?: { plan(order: CarryOrder): void; kinds: WriteKind[] };
  /** The command with which a user adds a server. */
  addCommand: string;
  client: McpClient;
}
