// Where in a command line the tracer is: its streams, and where a jump leads.
import type { SyntaxNode } from 'unbash';
import type { Disk } from './disk.ts';
import type { Run, Trace } from './effects.ts';
import { parse } from './parse.ts';
import { type Flow, flowOf, merge, settle, type State } from './state.ts';
import { type Stream, UNKNOWN, unknownStream } from './text.ts';
import { mayDestroy } from './unseen.ts';

/** What git would print, for the few questions whose answer is a checkout's path or branch. */
export type AskGit = (folder: string, args: string[]) => string | undefined;

/** One for each trace. It holds the walker, which the parts that it calls must call in turn. */
interface Tracer {
  trace: Trace;
  /** Absent when only the text is traced. */
  disk: Disk | undefined;
  askGit: AskGit | undefined;
  walk(node: SyntaxNode, state: State, scope: Scope): Flow;
  steps: number;
  /** Whether a program has run, which may have made or removed any file. */
  disturbed: boolean;
}

export interface Scope {
  tracer: Tracer;
  /** The text that the nodes' positions refer to. */
  source: string;
  /** How many functions, wrappers and nested shells lie around it. */
  depth: number;
  /** How many substitutions lie around it. The parser reads each one's text again. */
  substitutions: number;
  input: Stream;
  print(output: Stream): void;
  /** The background jobs that `wait` waits for. */
  jobs: Run[];
  /** What this shell runs as it ends. A trap that is replaced before is no longer sure to run. */
  exitTrap: { run?: ((state: State, isSure: boolean) => void) | undefined };
  /** The states in which each kind of jump was taken. */
  jumps: Record<'break' | 'continue' | 'return' | 'exit', State[]>;
  /** The command that started the script file, if this is in one. */
  scriptCall: string | undefined;
  /** Effects are left out in a branch of a script file that may not be taken: nobody typed them. */
  muted: boolean;
  /** Whether it lies under a test that could not be decided. */
  conditional: boolean;
}

export const MAX_DEPTH = 12;
const MAX_STEPS = 5000;

/** From here on nothing is repeated, so the rest takes time in step with its length. */
export const isExhausted = ({ tracer }: Scope): boolean => tracer.steps > MAX_STEPS;

export const noJumps = (): Scope['jumps'] => ({ break: [], continue: [], return: [], exit: [] });

/** The scope of a branch that may not be taken, by a test or because what comes before it may fail. */
export const uncertain = (scope: Scope, isTested = true): Scope => ({
  ...scope,
  conditional: scope.conditional || isTested,
  print: () => scope.print(unknownStream),
  muted: scope.muted || scope.scriptCall !== undefined,
});

/** Runs all that a new shell process does, up to its trap on EXIT. */
export function runShell(state: State, outer: Scope, run: (scope: Scope) => Flow): Flow {
  const scope: Scope = { ...outer, jobs: [], exitTrap: {} };
  const flow = run(scope);
  scope.exitTrap.run?.(merge(settle(flow), ...scope.jumps.exit) ?? { ...state, cwd: UNKNOWN }, true);
  return flow;
}

/** Runs something in another process, so that only its status comes back. */
export function inSubshell(state: State, scope: Scope, run: (scope: Scope) => Flow): Flow {
  const jumps = noJumps();
  const { ok, failed } = runShell(state, { ...scope, jumps }, run);
  const after = (inner: State | undefined): State | undefined =>
    inner && (inner.openMerge === state.openMerge ? state : { ...state, openMerge: inner.openMerge });
  const jumped = Object.values(jumps).some((states) => states.length > 0);
  return jumped || !(ok ?? failed)
    ? flowOf(after(failed ?? ok) ?? state)
    : { ok: after(ok), failed: after(failed) };
}

/** Takes what is printed. Its text is worked out once, when it is first read. */
export function collector(): { print: Scope['print']; text: Stream } {
  const outputs: Stream[] = [];
  let joined: string | undefined;
  const text: Stream = () => (joined ??= outputs.map((output) => output()).join(''));
  function print(output: Stream): void {
    text.file = outputs.length === 0 ? output.file : undefined;
    outputs.push(output);
  }
  return { print, text };
}

/** Runs something, and gives what it prints. */
export function captured(scope: Scope, run: (scope: Scope) => void): Stream {
  const { print, text } = collector();
  run({ ...scope, print });
  return text;
}

/** Runs the scope's source. What the shell may not get to, because of a syntax error, proves nothing. */
export function runSource(state: State, scope: Scope): Flow {
  const { script, isWhole, doubtfulFrom } = parse(scope.source, state.dialect);
  if (!isWhole) mayDestroy({ part: scope.source, state, scope });
  const sure = script.commands.filter(({ pos }) => pos < doubtfulFrom);
  const flow = scope.tracer.walk({ ...script, commands: sure }, state, scope);
  const after = settle(flow);
  if (!after || sure.length === script.commands.length) return flow;
  const doubtful = { ...script, commands: script.commands.slice(sure.length) };
  return scope.tracer.walk(doubtful, after, { ...scope, muted: true });
}

/** Runs text as a script in the given shell. */
export function runText(text: string, state: State, scope: Scope): Flow {
  if (scope.depth < (isExhausted(scope) ? 1 : MAX_DEPTH))
    return runSource(state, { ...scope, source: text, depth: scope.depth + 1 });
  mayDestroy({ part: text, state, scope });
  return flowOf(state);
}
