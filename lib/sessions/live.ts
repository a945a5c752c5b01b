import { agents as allAgents } from '../agents/index.ts';
import type { LiveSession, Session } from '../agents/contract/sessions.ts';
import type { Root } from '../store/root.ts';

type RunningSession = LiveSession & { agent: string };

/** The running sessions of some agents. An agent that holds no list of them answers only for those given. */
export const runningSessions = (root: Root, sessions: Session[], agents = allAgents): RunningSession[] =>
  agents.flatMap((agent) => {
    const own = sessions.filter((session) => session.agent === agent.name);
    return (agent.sessions.live?.(root, own) ?? []).map((live) => ({ ...live, agent: agent.name }));
  });

export const runningAs = (
  running: RunningSession[],
  session: Pick<Session, 'agent' | 'id'>,
): RunningSession | undefined =>
  running.find(({ agent, id }) => agent === session.agent && id === session.id);
