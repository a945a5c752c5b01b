// All that needs the shell parser, so that a hook loads it once.
export { selectCommand } from '../ledger/shell-rules.ts';
export { askAboutBind } from './bind-command.ts';
export { inspectCommand } from './shell-guard.ts';
