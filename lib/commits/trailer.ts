import { readFileSync, writeFileSync } from 'node:fs';
import { type GitPlace, gitText } from '../checkout/git.ts';
import { readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { isPlainName } from '../system/text.ts';

const TRAILER_KEY = 'Session';

/** A squash on a forge leaves trailers in the middle of the message, where git no longer sees them. */
export const sessionsInTrailers = (message: string): string[] =>
  [...message.matchAll(new RegExp(`^\\s*${TRAILER_KEY}: (\\S+)\\s*$`, 'gm'))]
    .map(([, session]) => session)
    .filter(isPlainName);

/** Adds a trailer for each session to the message that git is preparing, if the settings ask for it. */
export function addTrailers(
  root: Root,
  place: GitPlace,
  file: string,
  source: string,
  sessions: string[],
): void {
  // git aborts a commit whose message is empty or an unedited template, and a trailer would keep it from that.
  if (sessions.length === 0 || source === 'template' || !readConfig(root, place.cwd).commits.trailer) return;
  // Without an editor git keeps lines that start with `#`, as in "#12 Fix the login".
  const settings = place.env.GIT_EDITOR === ':' ? ['core.commentChar=\u0001'] : [];
  const message = readFileSync(file, 'latin1');
  const input = message.replace(/^\S+ -+ >8 -+$.*/ms, '').replace(/^Signed-off-by: .*/gm, '');
  if (gitText(place, ['stripspace', '--strip-comments'], { input, settings }) === '') return;
  if (!message.endsWith('\n')) writeFileSync(file, '\n', { flag: 'a' });
  const trailers = sessions.flatMap((session) => ['--trailer', `${TRAILER_KEY}: ${session}`]);
  const flags = ['--in-place', '--no-divider', '--if-exists', 'addIfDifferent', '--if-missing', 'add'];
  gitText(place, ['interpret-trailers', ...flags, ...trailers, '--', file], { settings });
}
