import type { Root } from '../../../store/root.ts';
import { isFolder } from '../../../system/files.ts';
import { processes } from '../../../system/process-table.ts';
import type { LiveSession, Session, SessionsPart } from '../../contract/sessions.ts';
import { folderVariables } from '../../shared/store-variables.ts';
import { isHeader, piSessions } from './scan.ts';
import { piFolder, piStore } from './store.ts';
import { carryPiTrust } from './trust.ts';

/**
 * pi holds no lock. A process titled `pi` is taken to own the sessions of its folder that were written since it
 * started, or else the newest. One whose folder was moved under it is told by a session that has lost its folder.
 */
function live(root: Root, sessions: Session[]): LiveSession[] {
  if (!isFolder(piStore(root).folder)) return [];
  return processes.titled('pi').flatMap(({ pid, cwd, startedMs }) => {
    const here = sessions
      .filter((session) => session.cwd === cwd)
      .sort((a, b) => b.modifiedMs - a.modifiedMs);
    const adrift = sessions.filter(
      (session) => session.cwd !== undefined && session.cwd !== cwd && !isFolder(session.cwd),
    );
    const written = [...here, ...adrift].filter(({ modifiedMs }) => modifiedMs >= startedMs);
    return (written.length > 0 ? written : [here[0]]).map((session) => ({ pid, cwd, id: session?.id }));
  });
}

export const sessions: SessionsPart = {
  list: piSessions,
  live,
  guessesLive: true,
  carry: {
    plan: carryPiTrust,
    relocation: async () => (await import('./relocate.ts')).relocation,
    kinds: [],
  },
  residue: {
    places: (root) => [{ path: piFolder(root), except: /^(sessions|bin|git|npm)$|\.jsonl$/ }],
    projectPaths: ['.pi'],
  },
  storeVariables: (root) => folderVariables(root, ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR']),
  resumeCommand: (_, { transcript }, args) => ({
    command: ['pi', '--session', transcript, ...args],
    env: {},
  }),
  recognise: {
    kindOf: (line) => (isHeader(line) ? 'transcript' : undefined),
    telltales: [['type', 'session', 'id', 'cwd']],
  },
  sessionVariable: 'PI_SESSION_ID',
  conversation: async () => (await import('./conversation.ts')).reader,
};
