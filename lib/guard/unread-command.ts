import { describeSize } from '../system/limits.ts';
import { Refusal } from '../system/refusal.ts';
import { MAX_COMMAND_LENGTH } from './call.ts';
import type { Rule } from './rules.ts';

/** A caller in a worktree is refused. For any other it is a fault, which is reported and stops nothing. */
export const refuseUnreadCommand: Rule = ({ call: { command }, claim, config: { editGuard } }) => {
  if (!command || command.trace || editGuard.mode === 'off' || !editGuard.shell) return undefined;
  const cause = `This command is longer than the limit of ${describeSize(MAX_COMMAND_LENGTH)}, so it was not read.`;
  if (!claim?.own) throw new Refusal(cause);
  return {
    decision: editGuard.mode,
    reason: `${cause} Split it, or write the long text with the edit tool.`,
  };
};
