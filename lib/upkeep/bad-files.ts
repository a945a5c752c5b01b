import { type Root, statePath } from '../store/root.ts';
import { describeError, isRefusal, Refusal } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

/** A client's files can hold credentials, so only rootbound's own config is shown whole. */
function commandToShow(root: Root, message: string): string[] {
  const file = /\/.*?\.(?:json|toml|sqlite3)(?=[\s:']|$)/s.exec(message)?.[0] ?? statePath(root);
  const line = /on line (\d+)\.$/.exec(message)?.[1];
  const isConfig = file === statePath(root, 'config.json') || file.endsWith('/.rootbound.json');
  if (isConfig && !/regular file|than the limit|^E[A-Z]+:/.test(message)) return ['cat', '-n', file];
  return line === undefined ? ['ls', '-ld', file] : ['sed', '-n', `${line}p`, file];
}

/** Only the user can mend a file that cannot be read. The next command shows it to them. */
export const showingBadFiles =
  (status: (request: StatusRequest) => Finding[]): NonNullable<Upkeep['status']> =>
  (request) => {
    try {
      return status(request);
    } catch (error) {
      if (isRefusal(error) && error.next !== undefined) throw error;
      const message = describeError(error);
      throw new Refusal(message, shellCommand(commandToShow(request.root, message)));
    }
  };
