// What a carry came to, in a sentence.
import { agents } from '../agents/index.ts';
import type { Outcome } from '../carry/engine.ts';
import { plural } from '../system/text.ts';

type Result = Pick<Outcome, 'changed' | 'applied' | 'counts'>;

const listed = (phrases: string[]): string => phrases.join(', ').replace(/, (?=[^,]*$)/, ' and ');

/** Such as "9 sessions (7 of claude and 2 of pi)", or "1 claude session". */
function sessionsIn(counts: Result['counts']): string {
  const names = agents.map(({ name }) => name).filter((name) => counts[name]);
  const { sessions = 0 } = counts;
  if (names.length === 1) return plural(sessions, `${names[0]} session`);
  return `${plural(sessions, 'session')} (${listed(names.map((name) => `${counts[name]} of ${name}`))})`;
}

/** What the carries of another program's root count. */
const SUBJECTS = [
  ['rooted', 'transcript', ' inside the root'],
  ['external', 'transcript', ' outside the root'],
  ['historyRooted', 'archived transcript', ' inside the root'],
  ['historyExternal', 'archived transcript', ' outside the root'],
  ['resealed', 'archive', ''],
  ['acknowledged', 'finished call', ''],
  ['consumed', 'call', ' whose outcome is unknown'],
] as const;

export function describeCarry({ changed, applied, counts }: Result): string {
  const changes = `${plural(changed, 'change')}${changed === 0 ? '' : applied ? ' made' : ' planned'}`;
  if (counts.sessions) return `${changes}, for ${sessionsIn(counts)}.`;
  const subjects = SUBJECTS.flatMap(([name, noun, rest]) => {
    const count = counts[name];
    return count ? [`${plural(count, noun)}${rest}`] : [];
  });
  return `${changes}${subjects.length > 0 ? `, for ${listed(subjects)}` : ''}.`;
}

/** `resume` is the command that continues a session. */
export function describeImport({ changed, applied, counts }: Result, resume: string): string {
  const { sessions = 0, added = 0, extended = 0, forked = 0 } = counts;
  if (changed === 0) return 'There was nothing new to import.';
  const verb = applied ? 'Imported' : 'This would import';
  if (sessions === 0) return `${verb} no session, but the bundle's new memory, prompts or commit links.`;
  const kinds = [
    ...(added > 0 ? [`${added} new`] : []),
    ...(extended > 0 ? [`${extended} with new turns`] : []),
    ...(forked > 0 ? [`${forked} as a fork`] : []),
  ];
  const summary = `${verb} ${sessionsIn(counts)}${added === sessions ? '' : `: ${listed(kinds)}`}.`;
  return applied ? `${summary} Continue the newest with \`${resume}\`.` : summary;
}
