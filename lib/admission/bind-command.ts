// An agent must not free itself: a command that changes a binding is put to the user.
import type { Objection } from '../agents/events.ts';
import { traceCommand } from '../shell/trace.ts';

/** As a file, a package with a version, or a git URL. */
const PROGRAM = /(^|[/:])rootbound(\.git)?([@#][^/]*)?$/;
const VALUED = ['-C', '--root', '--session'];

function namesCheckout(words: string[]): boolean {
  const start = words.findLastIndex(
    (word, index) =>
      PROGRAM.test(word) && !VALUED.includes(words[index - 1] ?? '') && words.includes('bind', index),
  );
  if (start === -1 || ['echo', 'printf', 'grep'].includes(words[0] ?? '') || words.includes('--help'))
    return false;
  const [verb, checkout] = words
    .slice(start + 1)
    .filter((word, index, args) => !word.startsWith('-') && !VALUED.includes(args[index - 1] ?? ''));
  return verb === 'bind' && checkout !== undefined;
}

export const askAboutBind = (command: string): Objection | undefined =>
  traceCommand(command).runs.some(({ words }) => namesCheckout(words))
    ? {
        decision: 'ask',
        reason:
          'This command changes which checkout a session is bound to, and that is for the user to decide.',
      }
    : undefined;
