// An agent must not free itself: a command that changes a binding is put to the user.
import type { Objection } from '../agents/contract/events.ts';
import { traceCommand } from '../shell/trace.ts';

/** As a file, a package with a version, or a git URL. */
const PROGRAM = /(^|[/:])rootbound(\.git)?([@#][^/]*)?$/;
const VALUED = ['-C', '--root', '--session'];
/** Those that the tracer does not see through, as it does `npx`. */
const LAUNCHER = /(^|\/)(node|npm|pnpm|yarn|bun)$/;

function namesCheckout(words: string[]): boolean {
  const operands = words.filter(
    (word, index) => !word.startsWith('-') && !VALUED.includes(words[index - 1] ?? ''),
  );
  const start = operands.findIndex((word) => PROGRAM.test(word));
  const isRun = start === 0 || (start > 0 && LAUNCHER.test(operands[0] ?? ''));
  return isRun && operands[start + 1] === 'bind' && operands.length > start + 2 && !words.includes('--help');
}

export const askAboutBind = (command: string): Objection | undefined =>
  traceCommand(command).runs.some(({ words }) => namesCheckout(words))
    ? {
        decision: 'ask',
        reason:
          'This command changes which checkout a session is bound to, and that is for the user to decide.',
      }
    : undefined;
