import type { Trace } from '../shell/effects.ts';
import { traceCommand } from '../shell/trace.ts';
import type { Root } from '../store/root.ts';
import { type Call, type CallSource, type Change, MAX_COMMAND_LENGTH } from './call.ts';
import { listChanges, listRespelledBranches } from './changes.ts';
import { boundProjects } from './claim.ts';
import { askGit } from './git-answers.ts';

export interface Command extends CallSource {
  command: string;
  /** The absolute folder in which it starts, which need not be the caller's. */
  folder: string;
  /** The name or path of the shell that runs it, if that is known. */
  shell?: string | undefined;
}

export function commandCall(root: Root, { command: text, folder, shell, ...source }: Command): Call {
  const { HOME: home, VIRTUAL_ENV: venv } = root.env;
  const traceOf = (command: string): Trace =>
    traceCommand(command, { cwd: folder, home, venv, shell, askGit });
  const changesIn = (trace: Trace): Change[] => [
    ...(trace.effects.length > 0
      ? listChanges(trace.effects, [source.cwd, ...boundProjects(root, source.caller)])
      : []),
    ...listRespelledBranches(trace),
  ];
  const trace = text.length > MAX_COMMAND_LENGTH ? undefined : traceOf(text);
  return {
    ...source,
    input: [text, folder],
    changes: trace ? changesIn(trace) : [],
    command: { text, folder, trace, changesOf: (other) => changesIn(traceOf(other)) },
  };
}
