import type { Root } from '../store/root.ts';

export interface ServerEntry {
  name: string;
  /** A `project` server is in a file that the team shares, which is never edited. */
  scope: 'local' | 'project' | 'user';
  /** The project of a local server, or the file of a shared one. */
  owner: string | undefined;
  /** The entry as the client stores it. Only its own agent looks inside. */
  stored: Record<string, unknown>;
  /** The command and its arguments. A remote or malformed server has none. */
  words: string[] | undefined;
}

/** A client's servers, as they were at one moment. */
export interface ServerConfig {
  /** Those that a client started in `cwd` would see, the winning one of each name first. */
  at(cwd: string): ServerEntry[];
  /** All that are not shared: the user's, and the local ones of every project. */
  editable(): ServerEntry[];
  /** Why a shared server must not get an override, which would start it unasked. */
  whyDeclined(cwd: string, shared: ServerEntry): string | undefined;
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
}

/** Where a client's MCP servers are configured, and how to edit an entry. */
export interface ServersPart {
  /** The file that `edit` writes. */
  file(root: Root): string;
  read(root: Root): ServerConfig;
  /** Makes the edits that `plan` gives for the file as it is under the client's lock. Returns whether it changed. */
  edit(root: Root, plan: (config: ServerConfig) => ServerEdit[]): boolean;
  /** Whether an override still matches its shared server in all but the command. */
  mirrors(override: ServerEntry, shared: ServerEntry): boolean;
  /** The command with which a user adds a server. */
  addCommand: string;
  client: McpClient;
}
