// A note holds one line of JSON for each session that had a part in its commit.
import { parseLine } from '../formats/json.ts';
import { isPlainName } from '../system/text.ts';

export interface Link {
  agent: string;
  session: string;
  /** When the session made the commit, or each commit that went into it. A rebase changes git's own dates. */
  times: string[];
}

export type Committer = Omit<Link, 'times'>;

export const linkLine = (link: Link): string => JSON.stringify({ version: 1, ...link });

/** Undefined for a line that a person or a later release wrote. Notes can be fetched, so nothing is taken on trust. */
export function parseLink(line: string): Link | undefined {
  const { version, agent, session, times } = parseLine(line) ?? {};
  if (version !== 1 || !isPlainName(agent) || !isPlainName(session) || !Array.isArray(times))
    return undefined;
  const isTime = (time: unknown): time is string =>
    typeof time === 'string' && !Number.isNaN(Date.parse(time));
  return { agent, session, times: times.filter(isTime) };
}

/** One note from several, with each session once. Lines that are no links stay as they are. */
export function mergeNotes(notes: string[]): string {
  const lines = new Map<string, string>();
  for (const line of notes.flatMap((note) => note.split('\n')).filter((text) => text.trim() !== '')) {
    const link = parseLink(line);
    const key = link ? `${link.agent}\n${link.session}` : line;
    const earlier = parseLink(lines.get(key) ?? '')?.times ?? [];
    lines.set(
      key,
      link ? linkLine({ ...link, times: [...new Set([...earlier, ...link.times])].sort() }) : line,
    );
  }
  return [...lines.values()].map((line) => `${line}\n`).join('');
}

/** The sessions that the dispatcher found in the environment, from its arguments of the form `agent=ID`. */
export const sessionsInArguments = (words: string[]): Committer[] =>
  words.flatMap((word) => {
    const [, agent, session] = /^([^=]+)=(.*)$/.exec(word) ?? [];
    return agent && isPlainName(session) ? [{ agent, session }] : [];
  });
