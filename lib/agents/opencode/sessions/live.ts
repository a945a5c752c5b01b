// No lock names a session. A client is a process that has the database open, and it can serve any folder's sessions.
import { basename } from 'node:path';
import type { Root } from '../../../store/root.ts';
import { processes, type StartedProcess } from '../../../system/process-table.ts';
import { query } from '../../../system/sqlite.ts';
import type { LiveSession, Session } from '../../contract/sessions.ts';
import { opencodeDatabases, readDatabase } from './database.ts';

const isOpencode = ([program = '']: string[]): boolean =>
  /^\.?opencode(-\w+)?(\.exe)?$/.test(basename(program));

const SERVER_COMMANDS = new Set(['serve', 'web', 'acp']);

/** Whether its last message is a prompt, or an answer that has not ended. */
const isInMidTurn = ({ id, transcript }: Session): boolean =>
  readDatabase(transcript, (database) =>
    query(
      database,
      `SELECT give(data ->> '$.time.completed' IS NULL OR data ->> 'finish' IS 'tool-calls') FROM (
         SELECT data FROM message WHERE session_id = given(0) ORDER BY time_created DESC, id DESC LIMIT 1
       ) WHERE json_valid(data)`,
      id,
    ),
  )[0]?.[0] === 1;

function sessionsOf({ cwd, startedMs, args }: StartedProcess, sessions: Session[]): Session[] {
  const isServer = args.some((arg) => SERVER_COMMANDS.has(arg));
  const continues = args.includes('-c') || args.includes('--continue');
  const [newest] = sessions
    .filter((session) => continues && session.cwd === cwd && !session.auxiliary)
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
  return sessions.filter(
    (session) =>
      session === newest ||
      args.some((arg) => arg.endsWith(session.id)) ||
      (session.modifiedMs >= startedMs && (isServer || session.cwd === cwd || isInMidTurn(session))),
  );
}

export function liveOpencode(root: Root, sessions: Session[]): LiveSession[] {
  const files = opencodeDatabases(root);
  return (files.length > 0 ? processes.startedWith(isOpencode) : []).flatMap((client): LiveSession[] => {
    const { pid } = client;
    const open = files.filter((file) => processes.hasOpen(pid, file));
    const own = sessionsOf(
      client,
      sessions.filter(({ transcript, unreadable }) => open.includes(transcript) && unreadable === undefined),
    );
    const idle = open.length > 0 && !own.some(({ cwd }) => cwd === client.cwd);
    return [
      ...own.map(({ id, cwd }) => ({ pid, id, cwd })),
      ...(idle ? [{ pid, id: undefined, cwd: client.cwd }] : []),
    ];
  });
}
