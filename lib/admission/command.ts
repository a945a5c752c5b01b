import type { HookReply } from '../agents/contract/events.ts';
import type { Call } from '../guard/call.ts';
import type { Command } from '../guard/command-call.ts';
import { mayBeSelected, selectBareCommand } from '../ledger/default-rules.ts';
import type { SelectedCommand } from '../ledger/rule-match.ts';
import { type Config, readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';

interface CommandJudgement extends HookReply {
  /** Set if the command needs a slot. */
  selected: SelectedCommand | undefined;
  /** Undefined if the command could not be traced. */
  call?: Call;
}

async function select({ command, shell }: Command, config: Config): Promise<SelectedCommand | undefined> {
  const bare = selectBareCommand(command, config);
  if (bare || !mayBeSelected(command, config)) return bare;
  return (await import('./parsed-command.ts')).selectCommand(command, config, shell);
}

/** Guards a command and says whether it needs a slot, whichever entrance it came by. */
export async function judgeCommand(root: Root, request: Command): Promise<CommandJudgement> {
  const selected = await select(request, readConfig(root, request.folder));
  try {
    const { admit, commandCall } = await import('./parsed-command.ts');
    const call = commandCall(root, request);
    return { ...(await admit(root, call)), selected, call };
  } catch (error) {
    return { selected, notice: `rootbound: This command was not guarded: ${describeError(error)}` };
  }
}

/** For a command that has ended. The ledger knows whether it has a slot, so it is not parsed again. */
export const mayHaveSlot = (root: Root, command: string, folder: string): boolean =>
  mayBeSelected(command, readConfig(root, folder));
