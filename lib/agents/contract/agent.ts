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
