import { agentNamed, selectAgents } from '../agents/index.ts';
import type { Launch, Session } from '../agents/sessions.ts';
import { findProject } from '../checkout/project.ts';
import { refuseExternalWrites } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { allSessions, projectSessions } from './find.ts';
import { runningAs, runningSessions } from './live.ts';

function matching(sessions: Session[], id: string): Session[] {
  const exact = sessions.filter((session) => session.id === id);
  return exact.length > 0 ? exact : sessions.filter((session) => session.id.startsWith(id));
}

/** The session whose id starts so, in this project or else anywhere. With no id, this project's newest. */
export function chooseSession(
  root: Root,
  cwd: string,
  id: string | undefined,
  agentNames: string[] | undefined,
): Session {
  const [project, agents] = [findProject(cwd), selectAgents(agentNames)];
  const own = projectSessions(root, project, agents);
  if (id === undefined) {
    if (own[0]) return own[0];
    throw new Refusal(
      `${project.path} has no session to resume. If it had another path, carry its sessions.`,
      suggest(root, 'carry', '-C', cwd),
    );
  }
  const here = matching(own, id);
  const [first, ...others] = here.length > 0 ? here : matching(allSessions(root, agents), id);
  if (!first) throw new Refusal(`No session's id starts with ${id}.`, suggest(root, 'sessions', '--all'));
  if (others.length === 0) return first;
  const named = [first, ...others].slice(0, 5).map((session) => `  ${session.id} in ${session.cwd}`);
  throw new Refusal(
    `${id} fits several sessions. Give more of the id, or -C with its folder:\n${named.join('\n')}`,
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
      `Session ${id} is live in ${cwd}, as pid ${live.pid}. Two clients would split its history.`,
    );
  refuseExternalWrites(root, [transcript]);
  const { command, env } = agent.sessions.resumeCommand(root, session, args);
  return { command, env: { ...env, PWD: cwd }, cwd };
}
