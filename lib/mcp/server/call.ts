import type { Tool as Declaration } from '@modelcontextprotocol/sdk/types.js';
import type { LRUCache } from 'lru-cache';
import type { Repeats } from '../../code/search/repeats.ts';
import type { Connection, ToolCall } from '../../routing/call-origin.ts';
import type { ShellCwds } from '../../routing/shell-cwds.ts';
import type { Root } from '../../store/root.ts';

export interface Tool {
  declaration: Omit<Declaration, 'name'>;
  /** Resolves with the text of the result. Whatever it throws is shown to the model as an error. */
  run(call: Call): Promise<string>;
}

/** What all the sessions of one `serve` share. Each store in it is bounded. */
export interface Service {
  root: Root;
  /** Where it was started. */
  folder: string;
  tools: Map<string, Tool>;
  repeats: Repeats;
  shellCwds: ShellCwds;
  /** The checkouts that calls have gone to. */
  served: LRUCache<string, true>;
}

/** One `tools/call` request. */
export interface Call {
  service: Service;
  /** Stands for the caller when no hook has named it. */
  sessionId: string;
  connection: Connection | undefined;
  params: ToolCall;
  signal: AbortSignal;
  listRoots: () => Promise<string[]>;
  /** Asks the user. False if the client has no way to. */
  confirm: (question: string) => Promise<boolean>;
}
