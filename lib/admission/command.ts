import { type SelectedCommand, selectCommand } from '../ledger/shell-rules.ts';
import { type Config, readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';

export interface CommandJudgement {
  /** Set if the command needs a slot. */
  selected: SelectedCommand | undefined;
  /** Set if the config could not be read. The default rules were applied then. */
  configError?: unknown;
}

/** What the settings say of a command that starts in `folder`, whichever entrance it came by. */
export function judgeCommand(root: Root, command: string, folder: string): CommandJudgement {
  let config: Config;
  try {
    config = readConfig(root, folder);
  } catch (configError) {
    return { selected: selectCommand(command), configError };
  }
  return { selected: selectCommand(command, config) };
}
