import type { Launch, Session } from '../agents/contract/sessions.ts';
import { agentNamed } from '../agents/index.ts';
import { refuseExternalWrites } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { runningAs, runningSessions } from './live.ts';

export function folderToResumeIn(root: Root, { id, cwd }: Session): string {
  if (cwd !== undefined && isFolder(cwd)) return cwd;
  throw new Refusal(
    `Session ${id} ran in ${cwd}, which is gone. Run this in the folder that took its place:`,
    suggest(root, 'carry', '--from', cwd ?? ''),
  );
}

/** How to start a session's client in the session's own folder. */
export function launchFor(root: Root, session: Session, args: string[]): Launch & { cwd: string } {
  const { id, transcript } = session;
  const agent = agentNamed(session.agent);
  if (!agent.sessions.resumeCommand)
    throw new Refusal(`rootbound cannot start ${agent.name} sessions. The transcript is ${transcript}.`);
  const cwd = folderToResumeIn(root, session);
  const live = runningAs(runningSessions(root, agent.sessions.list(root, [cwd]), [agent]), session);
  if (live)
    throw new Refusal(
      `Session ${id} is live in ${cwd}, as pid ${live.pid}. Two clients would split its history.${live.advice ? ` ${live.advice}` : ''}`,
    );
  refuseExternalWrites(root, [transcript]);
  return { ...agent.sessions.resumeCommand(root, session, args), cwd };
}
