import { randomUUID } from 'node:crypto';
import type { Tool as Declaration } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { runInSlot } from '../../ledger/tool-call.ts';
import { Refusal } from '../../system/refusal.ts';
import type { Call, Tool } from './call.ts';
import type { Place } from './place.ts';

interface ToolDefinition<Shape extends z.ZodRawShape> {
  description: string;
  readOnly: boolean;
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<string>;
}

export const pathInput: z.ZodString = z
  .string()
  .max(4096)
  .refine((path) => !path.includes('\0'), 'A path cannot hold a NUL');

const repoRoot = pathInput
  .optional()
  .describe("Another checkout of this project. The default is the caller's own.");

export function defineTool<Shape extends z.ZodRawShape>(definition: ToolDefinition<Shape>): Tool {
  const schema = z.strictObject({ ...definition.input, repo_root: repoRoot });
  return {
    declaration: {
      description: definition.description,
      inputSchema: z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) as Declaration['inputSchema'],
      annotations: { readOnlyHint: definition.readOnly },
    },
    run(call) {
      // Some models send null for whatever they leave out.
      const given = Object.entries(call.params.arguments ?? {}).filter(([, value]) => value !== null);
      const parsed = schema.safeParse(Object.fromEntries(given));
      if (!parsed.success)
        throw new Refusal(`Wrong arguments for ${call.params.name}:\n${z.prettifyError(parsed.error)}`);
      return definition.run(parsed.data as z.output<z.ZodObject<Shape>>, call);
    },
  };
}

/** Runs a call in a slot. Only a `heldCommand` waits for an earlier UNKNOWN run of the same command to be settled. */
export function inSlot<T>(
  call: Call,
  place: Place,
  work: () => Promise<T>,
  heldCommand?: string,
): Promise<T> {
  const { path: checkout, caller, callId = randomUUID() } = place;
  // With its id in it, an input never looks like a retry.
  const input = heldCommand ?? { callId, arguments: call.params.arguments };
  const slot = {
    server: 'serve',
    tool: call.params.name,
    input,
    checkout,
    caller,
    callId,
    signal: call.signal,
  };
  return runInSlot(call.service.root, slot, work);
}
