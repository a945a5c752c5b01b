// Works out what a command line will run, in which folder, and what it writes, without running any of it.
import { Disk, PastDisk } from './disk.ts';
import type { Run, Trace } from './effects.ts';
import { type AskGit, noJumps, runShell, runSource, type Scope } from './scope.ts';
import { newShell } from './state.ts';
import { UNKNOWN, unknownStream } from './text.ts';
import { mayDestroy } from './unseen.ts';
import { walk } from './walk.ts';

interface Surroundings {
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

function follow(command: string, shell: string | undefined, surroundings?: Surroundings): Trace {
  const trace: Trace = { runs: [], effects: [], shared: [], installs: [], unseen: [] };
  const { cwd = UNKNOWN, home = UNKNOWN, venv, askGit } = surroundings ?? {};
  const disk = surroundings && (surroundings.past ? new PastDisk(cwd) : new Disk());
  const environment = new Map([['HOME', [home]]]);
  if (venv) environment.set('VIRTUAL_ENV', [venv]);
  const state = newShell(shell, cwd, environment);
  const scope: Scope = {
    tracer: { trace, disk, askGit, walk, steps: 0, disturbed: false },
    source: command,
    depth: 0,
    substitutions: 0,
    input: unknownStream,
    print: () => {},
    jobs: [],
    exitTrap: {},
    jumps: noJumps(),
    scriptCall: undefined,
    muted: false,
    conditional: false,
  };
  let isCutShort = false;
  try {
    runShell(state, scope, (inner) => runSource(state, inner));
  } catch (error) {
    // Nesting or text that outgrows the engine's own limits ends the trace. What was found before still holds.
    if (!(error instanceof RangeError)) throw error;
    isCutShort = true;
  }
  if (isCutShort || disk?.isCutShort) mayDestroy({ part: command, state, scope });
  return trace;
}

/** With no surroundings it reads only the text, and so finds runs but no effects. */
export const traceCommand = (command: string, surroundings?: Surroundings): Trace =>
  follow(command, surroundings?.shell, surroundings);

/** The programs that a command starts, by its text alone. With no shell named, those that bash or zsh would start. */
export const runsOf = (command: string, shell?: string): Run[] =>
  (shell ? [shell] : ['bash', 'zsh']).flatMap((one) => follow(command, one).runs);
