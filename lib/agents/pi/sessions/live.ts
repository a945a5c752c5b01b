import type { Root } from '../../../store/root.ts';
import { isFolder } from '../../../system/files.ts';
import { processes } from '../../../system/process-table.ts';
import type { LiveSession, Session } from '../../contract/sessions.ts';
import { piStore } from './store.ts';

/**
 * pi holds no lock. A process titled `pi` is taken to own the sessions of its folder that were written since it
 * started, or else the newest. One whose folder was moved under it is told by a session that has lost its folder.
 */
export function livePi(root: Root, sessions: Session[]): LiveSession[] {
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
