// The options of `mcp`, which `wrap` checks and hands on.
import ms from 'ms';
import type { InferredOptionTypes } from 'yargs';
import type { ProxyOptions } from '../mcp/proxy/proxy.ts';
import { UsageError } from './command.ts';

const list = (describe: string) => ({ type: 'string', array: true, requiresArg: true, describe }) as const;

export const proxyOptions = {
  keep: list('A path that never follows a call'),
  'shared-tools': list("Tools that go to the workspace's server"),
  once: list('Tools to run at most once'),
  writes: list('Tools to guard as writers'),
  reads: list('Tools that only read, whatever their names say'),
  'max-children': {
    type: 'number',
    requiresArg: true,
    defaultDescription: '16',
    describe: "The most servers besides the workspace's",
  },
  idle: {
    type: 'string',
    requiresArg: true,
    defaultDescription: '10m',
    describe: 'Stop a server unused for this long',
  },
} as const;

type Typed = InferredOptionTypes<typeof proxyOptions>;

const namesIn = (lists: string[] = []): string[] => lists.flatMap((names) => names.match(/[^\s,]+/g) ?? []);

export function proxySettings(typed: Typed): Pick<ProxyOptions, 'tools' | 'maxChildren' | 'idleMs'> {
  const { 'max-children': maxChildren = 16, idle = '10m' } = typed;
  if (!Number.isInteger(maxChildren) || maxChildren < 1) {
    throw new UsageError('--max-children must be a whole number, 1 or more.');
  }
  const idleMs = /[a-z]$/i.test(idle) ? ms(idle as ms.StringValue) : 0;
  if (!(idleMs > 0)) throw new UsageError('--idle must be a duration with its unit, such as 30s or 10m.');
  const [writes, reads] = [namesIn(typed.writes), namesIn(typed.reads)];
  const both = writes.find((name) => reads.includes(name));
  if (both !== undefined) throw new UsageError(`Both --writes and --reads name ${both}.`);
  const tools = { sharedTools: namesIn(typed['shared-tools']), once: namesIn(typed.once), writes, reads };
  return { tools, maxChildren, idleMs };
}

/** The options as words for `mcp`. A value that it would refuse is refused now, and not in the next session. */
export function proxyFlags(typed: Typed): string[] {
  proxySettings(typed);
  return (Object.keys(proxyOptions) as (keyof Typed)[]).flatMap((name) =>
    [typed[name] ?? []]
      .flat()
      .map(String)
      .flatMap((value) => (value.startsWith('-') ? [`--${name}=${value}`] : [`--${name}`, value])),
  );
}
