// All that a command's hook loads beside the shell parser, so that V8 has it compiled with that.
export { noticeOfCommand } from '../guard/borrowed/notice.ts';
export { commandCall } from '../guard/command-call.ts';
export { noteVisit } from '../guard/visit.ts';
export { selectCommand } from '../ledger/shell-rules.ts';
export { admit } from './admit.ts';
