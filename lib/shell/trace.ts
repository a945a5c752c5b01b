// Works out what a command line will run, in which folder, and what it writes, without running any of it.
import { parse as parseBash, type ParsedScript } from 'unbash';
import { Disk, PastDisk } from './disk.ts';
import type { Trace } from './effects.ts';
import { type AskGit, noJumps, type Tracer } from './scope.ts';
import { newShell } from './state.ts';
import { UNKNOWN, unknownStream } from './text.ts';
import { walk } from './walk.ts';

export interface Surroundings {
  /** The absolute folder in which the command starts. */
  cwd: string;
  /** `$HOME` and `$VIRTUAL_ENV`, the only variables that are taken on trust: a hook's environment is not the shell's. */
  home: string | undefined;
  venv?: string | undefined;
  /** The name or path of the shell that runs it. Without one, what bash and zsh read differently is unknown. */
  shell?: string | undefined;
  askGit?: AskGit;
  /** For a command from a transcript, of which today's disk says nothing. */
  past?: boolean;
}

const MAX_OPEN_EXPANSIONS = 64;

/** The parser reads the text again for each open `$(` or `${`, which takes seconds when there are thousands. */
function parse(text: string): ParsedScript {
  let open = 0;
  for (const { 0: mark, index } of text.matchAll(/\$[({]|[)}]/g)) {
    open = mark.length === 2 ? open + 1 : Math.max(open - 1, 0);
    if (open > MAX_OPEN_EXPANSIONS) return parseBash(text.slice(0, index));
  }
  return parseBash(text);
}

/** With no surroundings it reads only the text, and so finds runs but no effects. */
export function traceCommand(command: string, surroundings?: Surroundings): Trace {
  const script = parse(command);
  const malformed = (script.errors?.length ?? 0) > 0;
  const trace: Trace = { runs: [], effects: [], shared: [], installs: [], unseen: [], malformed };
  const { cwd = UNKNOWN, home = UNKNOWN, venv, askGit } = surroundings ?? {};
  const environment = new Map([['HOME', [home]]]);
  if (venv) environment.set('VIRTUAL_ENV', [venv]);
  const tracer: Tracer = {
    trace,
    disk: surroundings && (surroundings.past ? new PastDisk(cwd) : new Disk()),
    askGit,
    walk,
    parse,
    steps: 0,
    disturbed: false,
  };
  try {
    walk(script, newShell(cwd, environment), {
      tracer,
      source: command,
      depth: 0,
      substitutions: 0,
      input: unknownStream,
      print: () => {},
      jobs: [],
      jumps: noJumps(),
      scriptCall: undefined,
      muted: malformed,
      conditional: false,
    });
  } catch (error) {
    // Nesting or text that outgrows the engine's own limits ends the trace. What was found before still holds.
    if (!(error instanceof RangeError)) throw error;
  }
  return trace;
}
