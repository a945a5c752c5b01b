import type { Tool as Declaration } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { Refusal } from '../../system/refusal.ts';
import type { ServeCall, Tool } from './call.ts';

interface ToolDefinition<Shape extends z.ZodRawShape> {
  description: string;
  readOnly: boolean;
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: ServeCall): Promise<string>;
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
