import type { Root } from '../../store/root.ts';
import type { HooksPart } from './hooks.ts';
import type { ServersPart } from './servers.ts';
import type { SessionsPart } from './sessions.ts';

/** The program that a user runs, as `init` sees it. */
export interface Client {
  /** Its name as people write it. */
  title: string;
  /** Whether its store or its config is here. A plain `init` sets up such a client, and no other. */
  isInUse(root: Root): boolean;
  /** Where it keeps logins, which no snapshot may hold. Each path stands for all that start with it, such as backups. */
  logins(root: Root): string[];
  /** Takes a key out of those files of a snapshot that are needed for more. Gives the files that had one. */
  removeKeys?(snapshot: string): string[];
  /** What only the user can do once its hooks are new or changed. */
  afterInstall?: string;
}

/** All that rootbound knows of one coding agent. docs/internals/adding-an-agent.md shows how to add one. */
export interface Agent {
  name: string;
  sessions: SessionsPart;
  /** Every agent with hooks has one. */
  client?: Client;
  hooks?: HooksPart;
  servers?: ServersPart;
}
