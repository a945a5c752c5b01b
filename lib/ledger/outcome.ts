import type { CommandOutcome } from '../agents/contract/events.ts';

/** A shell reports a signal as 128 plus its number. 129 is left out, since git ends with it for wrong usage. */
const isSignal = (status: number): boolean => status > 129 && status < 160;

/** Whether a command is known to have run to its end. A `detached` one may outlive the shell that started it. */
export const hasKnownEnd = (
  outcome: CommandOutcome,
  detached: boolean,
): outcome is Extract<CommandOutcome, { kind: 'finished' }> =>
  outcome.kind === 'finished' && !detached && !isSignal(outcome.status);
