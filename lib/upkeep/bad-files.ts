import { existsSync } from 'node:fs';
import { type Root, statePath } from '../store/root.ts';
import { describeError, isRefusal, Refusal } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

/** The longest path in a message that exists. A path may hold spaces, so each possible end is tried. */
function pathIn(message: string): string | undefined {
  const paths = [...message.matchAll(/(?<=^|[\s'])\//g)].flatMap(({ index: start }) => {
    const rest = message.slice(start, start + 1000);
    return [...rest.matchAll(/[\s:',]|\.?$|\.\s/g)].map(({ index }) => rest.slice(0, index));
  });
  const present = paths.filter((path) => existsSync(path));
  return (
    present.find((path) => /\.(json|toml|sqlite3)$/.test(path)) ??
    present.sort((a, b) => b.length - a.length)[0]
  );
}

/** A client's files can hold credentials, so only rootbound's own config is shown whole. */
function commandToShow(root: Root, message: string): string[] {
  const pid = /, as pid (\d+)\./.exec(message)?.[1];
  if (pid !== undefined) return ['ps', '-o', 'pid,tty,etime,comm', '-p', pid];
  const file = pathIn(message) ?? statePath(root);
  const line = /on line (\d+)\.$/.exec(message)?.[1];
  const isConfig = file === statePath(root, 'config.json') || file.endsWith('/.rootbound.json');
  if (isConfig && !/regular file|than the limit|^E[A-Z]+:/.test(message)) return ['cat', '-n', file];
  return line === undefined ? ['ls', '-ld', file] : ['sed', '-n', `${line}p`, file];
}

/** A failure's own next command, or else one that shows the file or the process that is in the way. */
export const nextAfter = (root: Root, error: unknown): string =>
  (isRefusal(error) ? error.next : undefined) ?? shellCommand(commandToShow(root, describeError(error)));

/** Only the user can mend a file that cannot be read. The next command shows it to them. */
export const showingBadFiles =
  (status: (request: StatusRequest) => Finding[]): NonNullable<Upkeep['status']> =>
  (request) => {
    try {
      return status(request);
    } catch (error) {
      if (isRefusal(error) && error.next !== undefined) throw error;
      throw new Refusal(describeError(error), nextAfter(request.root, error));
    }
  };
