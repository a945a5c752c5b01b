import { agents } from '../agents/index.ts';
import { UsageError } from './command.ts';

export const agentOption = {
  type: 'string',
  array: true,
  requiresArg: true,
  describe: `Only these agents: ${agents.map(({ name }) => name).join(', ')}`,
  coerce(typed: string[]): string[] {
    const names = typed.flatMap((list) => list.split(',')).map((name) => name.trim());
    const unknown = names.find((name) => !agents.some((agent) => agent.name === name));
    if (unknown !== undefined)
      throw new UsageError(
        `--agent ${unknown} is not known. Choose from ${agents.map(({ name }) => name).join(', ')}.`,
      );
    return names;
  },
} as const;
