import type { Agent } from '../agents/contract/agent.ts';
import { agentNamed, selectAgents } from '../agents/index.ts';
import type { Launch, Session } from '../agents/contract/sessions.ts';
import { findProject } from '../checkout/project.ts';
import { refuseExternalWrites } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { describeUnreadDatabases } from './databases.ts';
import { allSessions, projectSessions } from './find.ts';
import { runningAs, runningSessions } from './live.ts';
import { type FoundSession, searchSessions } from './search.ts';

function matching(sessions: Session[], id: string): Session[] {
  const exact = sessions.filter((session) => session.id === id);
  return exact.length > 0 ? exact : sessions.filter((session) => session.id.startsWith(id));
}

/** A whole first group of a UUID, or the start of one that could be neither a word nor a number. */
const UUID_START = /^([\da-f]{8}(-[\da-f-]*)?|(?=.*\d)(?=.*[a-f])[\da-f]{4,})$/i;

/** An id that is unknown may well have been mentioned in another session, which must not be resumed in its place. */
const looksLikeId = (word: string, agents: readonly Agent[]): boolean =>
  UUID_START.test(word) || agents.some(({ sessions: { idPrefix } }) => idPrefix && word.startsWith(idPrefix));

/** `among` are all of the project's sessions. */
export type Choice =
  { kind: 'one'; session: Session } | { kind: 'several'; found: FoundSession[]; among: Session[] };

export interface ChoiceRequest {
  cwd: string;
  words: string[];
  agentNames: string[] | undefined;
  warn: (text: string) => void;
}

/** The session whose id starts so, in this project or else anywhere. */
function sessionWithId(
  root: Root,
  own: Session[],
  id: string,
  agents: readonly Agent[],
): Session | undefined {
  const here = matching(own, id);
  const found = here.length > 0 ? here : matching(allSessions(root, agents), id);
  if (found.length <= 1) return found[0];
  const named = found.slice(0, 5).map((session) => `  ${session.id} in ${session.cwd}`);
  throw new Refusal(
    `${id} fits several sessions. Give more of the id, or -C with its folder:\n${named.join('\n')}`,
  );
}

/** No word means this project's newest session. One may be an id. Else the project's sessions are searched. */
export async function chooseSession(
  root: Root,
  { cwd, words, agentNames, warn }: ChoiceRequest,
): Promise<Choice> {
  const [project, agents] = [findProject(cwd), selectAgents(agentNames)];
  const own = projectSessions(root, project, agents);
  for (const text of describeUnreadDatabases(root, agents)) warn(text);
  const [first] = words;
  if (first === undefined) {
    if (own[0]) return { kind: 'one', session: own[0] };
    throw new Refusal(
      `${project.path} has no session to resume. If it had another path, carry its sessions.`,
      suggest(root, 'carry', '-C', cwd),
    );
  }
  const named = words.length === 1 ? sessionWithId(root, own, first, agents) : undefined;
  if (named) return { kind: 'one', session: named };
  if (words.length === 1 && looksLikeId(first, agents))
    throw new Refusal(`No session's id starts with ${first}.`, suggest(root, 'sessions', '--all'));
  const found = await searchSessions(root, own, { words }, warn);
  if (found.length > 1) return { kind: 'several', found, among: own };
  if (found[0]) return { kind: 'one', session: found[0] };
  throw new Refusal(
    words.length === 1
      ? `No session's id starts with ${first}, and that word was said in none of ${project.path}.`
      : `In no session of ${project.path} were all of these words said: ${words.join(', ')}.`,
    suggest(root, 'sessions', '--all', ...words),
  );
}

/** How to start a session's client in the session's own folder. */
export function launchFor(root: Root, session: Session, args: string[]): Launch & { cwd: string } {
  const { id, cwd, transcript } = session;
  const agent = agentNamed(session.agent);
  if (!agent.sessions.resumeCommand)
    throw new Refusal(`rootbound cannot start ${agent.name} sessions. The transcript is ${transcript}.`);
  if (cwd === undefined || !isFolder(cwd)) {
    throw new Refusal(
      `Session ${id} ran in ${cwd}, which is gone. Run this in the folder that took its place:`,
      suggest(root, 'carry', '--from', cwd ?? ''),
    );
  }
  const live = runningAs(runningSessions(root, agent.sessions.list(root, [cwd]), [agent]), session);
  if (live)
    throw new Refusal(
      `Session ${id} is live in ${cwd}, as pid ${live.pid}. Two clients would split its history.${live.advice ? ` ${live.advice}` : ''}`,
    );
  refuseExternalWrites(root, [transcript]);
  const { command, env } = agent.sessions.resumeCommand(root, session, args);
  return { command, env: { ...env, PWD: cwd }, cwd };
}
