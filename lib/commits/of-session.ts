// The commits that a session made: those linked to it, and those that its own commands show.
import type { Session } from '../agents/contract/sessions.ts';
import { findCheckout } from '../checkout/checkout.ts';
import { gitText, placeAt } from '../checkout/git.ts';
import type { CommitCall, Overview } from '../sessions/show/overview.ts';
import { parseLink } from './links.ts';
import { NOTES_REF } from './notes.ts';
import { sessionsInTrailers } from './trailer.ts';

export interface SessionCommit {
  commit: string;
  subject: string;
}

/** How long a command may take to get to its commit. */
const LONGEST_COMMAND_MS = 600_000;

function isMadeBy(
  { command, output, timeMs }: CommitCall,
  { commit, subject }: SessionCommit,
  authoredMs: number,
): boolean {
  const printed = [...output.matchAll(/^\[.* ([\da-f]{7,})\] /gm)].some(([, id = '']) =>
    commit.startsWith(id),
  );
  const isInTime = authoredMs > timeMs - 2000 && authoredMs < timeMs + LONGEST_COMMAND_MS;
  const given = [...command.matchAll(/(?<=["'\n]|m )[^\n"']+/g)].map(([text]) => text.trim());
  const isGiven = /\s/.test(subject) ? command.includes(subject) : given.includes(subject);
  return printed || (isInTime && isGiven);
}

const isLinked = ({ id }: Session, note: string, message: string): boolean =>
  note.split('\n').some((line) => parseLink(line)?.session === id) ||
  sessionsInTrailers(message).includes(id);

/** Oldest first. Only those that a branch, a tag or the checkout's HEAD still has. */
export function commitsOf({ root, session, checkout, startedMs, commitCalls }: Overview): SessionCommit[] {
  if (findCheckout(checkout)?.path !== checkout) return [];
  const since = Number.isNaN(startedMs) ? [] : [`--max-age=${Math.floor(startedMs / 1000) - 1}`];
  const options = ['--reverse', '--no-show-signature', '--no-notes', `--notes=${NOTES_REF}`, ...since];
  const log = gitText(
    placeAt(root, checkout),
    ['log', '-z', '--format=%H%x00%at%x00%s%x00%N%x00%B', ...options, '--branches', '--tags', 'HEAD', '--'],
    { accept: [128] },
  );
  return [...log.matchAll(/(\w+)\0(\d+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].flatMap(
    ([, commit = '', authored, subject = '', note = '', message = '']) => {
      const isOwn =
        isLinked(session, note, message) ||
        commitCalls.some((call) => isMadeBy(call, { commit, subject }, Number(authored) * 1000));
      return isOwn ? [{ commit, subject }] : [];
    },
  );
}
