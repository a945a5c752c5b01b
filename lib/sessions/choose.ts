// Which session an id, the start of one, or some words name.
import type { Agent } from '../agents/contract/agent.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { agents as allAgents, selectAgents } from '../agents/index.ts';
import { findProject } from '../checkout/project.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { Refusal } from '../system/refusal.ts';
import { describeUnreadDatabases } from './databases.ts';
import { allSessions, projectSessions, projectSessionsAndSubagents } from './find.ts';
import { type FoundSession, searchSessions, startsId } from './search.ts';

function matching(sessions: Session[], id: string): Session[] {
  const exact = sessions.filter((session) => session.id === id);
  return exact.length > 0 ? exact : sessions.filter((session) => session.id.startsWith(id));
}

/** A whole first group of a UUID, or the start of one that could be neither a word nor a number. */
const UUID_START = /^([\da-f]{8}(-[\da-f-]*)?|(?=.*\d)(?=.*[a-f])[\da-f]{4,})$/i;

/** An id that is unknown may well have been mentioned in another session, which must not be resumed in its place. */
export const looksLikeId = (word: string): boolean =>
  UUID_START.test(word) ||
  allAgents.some(({ sessions: { idPrefix } }) => idPrefix && word.startsWith(idPrefix));

/** `among` are all of the project's sessions. `problem` is for a user who cannot be asked. */
export type Choice =
  | { kind: 'one'; session: Session }
  | { kind: 'several'; found: FoundSession[]; among: Session[]; problem: string };

export interface ChoiceRequest {
  cwd: string;
  words: string[];
  agentNames: string[] | undefined;
  /** It is only to be read, so an archived thread or a subagent will do. */
  toRead?: boolean;
  warn: (text: string) => void;
}

/** Why a word that starts an id named no session, if `--agent` left that one out. */
export function describeHidden(root: Root, word: string, agents: readonly Agent[]): string | undefined {
  const others = allAgents.filter((agent) => !agents.includes(agent));
  const hidden =
    others.length > 0 ? allSessions(root, others).find(({ id }) => startsId(word, id)) : undefined;
  const names = agents.map(({ name }) => name).join(',');
  return hidden && `${hidden.id} is a session of ${hidden.agent}, which --agent ${names} leaves out.`;
}

/** No word means this project's newest session. One may be an id, here or else anywhere. Else the project's sessions are searched. */
export async function chooseSession(
  root: Root,
  { cwd, words, agentNames, toRead, warn }: ChoiceRequest,
): Promise<Choice> {
  const [project, agents] = [findProject(cwd), selectAgents(agentNames)];
  const own = projectSessions(root, project, agents);
  for (const text of describeUnreadDatabases(root, agents)) warn(text);
  const [first] = words;
  if (first === undefined) {
    if (own[0]) return { kind: 'one', session: own[0] };
    throw new Refusal(
      `${project.path} has no session to ${toRead ? 'show' : 'resume'}. If it had another path, carry its sessions.`,
      suggest(root, 'carry', '-C', cwd),
    );
  }
  if (words.length === 1) {
    const here = matching(own, first);
    const named = here.length > 0 ? here : matching(allSessions(root, agents), first);
    const problem = `${first} fits several sessions. Give more of the id, or -C with its folder.`;
    if (named.length > 1) return { kind: 'several', found: named, among: [...own, ...named], problem };
    const unlisted = toRead && named.length === 0 ? projectSessionsAndSubagents(root, project, agents) : [];
    const session = named[0] ?? unlisted.find(({ id }) => id === first);
    if (session) return { kind: 'one', session };
    const hidden = describeHidden(root, first, agents);
    if (hidden) throw new Refusal(hidden);
    if (looksLikeId(first))
      throw new Refusal(`No session's id starts with ${first}.`, suggest(root, 'sessions', '--all'));
  }
  const found = await searchSessions(root, own, { words }, warn);
  const problem = `${found.length} sessions match. Give more words, or the id of one.`;
  if (found.length > 1) return { kind: 'several', found, among: own, problem };
  if (found[0]) return { kind: 'one', session: found[0] };
  throw new Refusal(
    words.length === 1
      ? `No session's id starts with ${first}, and that word was said in none of ${project.path}.`
      : `In no session of ${project.path} were all of these words said: ${words.join(', ')}.`,
    suggest(root, 'sessions', '--all', ...words),
  );
}
