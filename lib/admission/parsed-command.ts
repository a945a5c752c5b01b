// All that needs the shell parser, so that a hook loads it once.
export { selectCommand } from '../ledger/shell-rules.ts';
export { checkoutsChangedBy, guardCommand } from './shell-guard.ts';
