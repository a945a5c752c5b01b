import { mayBeSelected, selectBareCommand } from '../ledger/default-rules.ts';
import type { SelectedCommand } from '../ledger/rule-match.ts';
import { type Config, readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';

export interface CommandJudgement {
  /** Set if the command needs a slot. */
  selected: SelectedCommand | undefined;
  /** Set if the config could not be read. The default rules were applied then. */
  configError?: unknown;
}

function configIn(root: Root, folder: string): { config?: Config; configError?: unknown } {
  try {
    return { config: readConfig(root, folder) };
  } catch (configError) {
    return { configError };
  }
}

/** What the settings say of a command that starts in `folder`, whichever entrance it came by. */
export async function judgeCommand(root: Root, command: string, folder: string): Promise<CommandJudgement> {
  const { config, configError } = configIn(root, folder);
  const bare = selectBareCommand(command, config);
  if (bare || !mayBeSelected(command, config)) return { selected: bare, configError };
  const { selectCommand } = await import('../ledger/shell-rules.ts');
  return { selected: selectCommand(command, config), configError };
}

/** For a command that has ended. The ledger knows whether it has a slot, so it is not parsed again. */
export const mayHaveSlot = (root: Root, command: string, folder: string): boolean =>
  mayBeSelected(command, configIn(root, folder).config);
