import type { Tool as Declaration } from '@modelcontextprotocol/sdk/types.js';
import type { BuiltInCall } from '../../admission/built-in-calls.ts';
import type { Repeats } from '../../code/search/repeats.ts';
import type { Connection } from '../../routing/call-origin.ts';
import type { ShellCwds } from '../../routing/shell-cwds.ts';
import type { Root } from '../../store/root.ts';

export interface Tool {
  declaration: Omit<Declaration, 'name'>;
  /** Resolves with the text of the result. Whatever it throws is shown to the model as an error. */
  run(call: ServeCall): Promise<string>;
}

/** What all the sessions of one `serve` share. Each store in it is bounded. */
export interface Service {
  root: Root;
  /** Where it was started. */
  folder: string;
  tools: Map<string, Tool>;
  repeats: Repeats;
  shellCwds: ShellCwds;
}

/** One `tools/call` request. */
export interface ServeCall extends BuiltInCall {
  service: Service;
  /** Fallback caller id, for when no hook recorded one. */
  sessionId: string;
  connection: Connection | undefined;
  listRoots: () => Promise<string[]>;
}
