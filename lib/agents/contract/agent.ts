import type { HooksPart } from './hooks.ts';
import type { ServersPart } from './servers.ts';
import type { SessionsPart } from './sessions.ts';

/** All that rootbound knows of one coding agent. docs/agents.md shows how to add one. */
export interface Agent {
  name: string;
  sessions: SessionsPart;
  hooks?: HooksPart;
  servers?: ServersPart;
}
