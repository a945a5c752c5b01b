import { basename } from 'node:path';
import { mayLieIn } from '../../../paths/containment.ts';
import type { Root } from '../../../store/root.ts';
import { describeError } from '../../../system/refusal.ts';
import { query } from '../../../system/sqlite.ts';
import { asTitle, pathField, textField } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { opencodeDatabases, readDatabase } from './database.ts';
import { promptIn } from './prompt.ts';

/** Until a model has named a session, its title is only its date. The first prompt says more. */
const SESSIONS = `
  SELECT give(id, directory, time_updated, parent_id, time_archived, title,
    CASE WHEN title LIKE 'New session - %' THEN (
      SELECT substr(data ->> 'text', 1, 100000) FROM part
      WHERE session_id = session.id
        AND CASE WHEN json_valid(data) THEN data ->> 'type' = 'text' AND data ->> 'synthetic' IS NOT 1 END
      ORDER BY rowid LIMIT 1
    ) END)
  FROM session WHERE directory IN (SELECT value FROM json_each(given(0)))`;

function sessionsIn(file: string, isWanted: (cwd: string) => boolean): Session[] {
  const rows = readDatabase(file, (database) => {
    const folders = query(database, 'SELECT give(directory) FROM (SELECT DISTINCT directory FROM session)')
      .map(([directory]) => directory)
      .filter((directory) => isWanted(pathField(directory) ?? ''));
    return folders.length > 0 ? query(database, SESSIONS, JSON.stringify(folders)) : [];
  });
  return rows.map(([id, directory, updated, parent, archived, title, prompt]) => ({
    agent: 'opencode',
    id: String(id),
    transcript: file,
    cwd: pathField(directory),
    modifiedMs: Number(updated),
    title: asTitle(promptIn(prompt) ?? textField(title)),
    auxiliary: parent !== null || archived !== null,
    parent: textField(parent),
  }));
}

export function opencodeSessions(root: Root, within?: string[], except: string[] = []): Session[] {
  const isWithin = mayLieIn(within);
  const isWanted = (cwd: string): boolean => cwd !== '' && !except.includes(cwd) && isWithin(cwd);
  return opencodeDatabases(root).flatMap((file) => {
    try {
      return sessionsIn(file, isWanted);
    } catch (error) {
      const unreadable = describeError(error);
      return [
        {
          agent: 'opencode',
          id: basename(file),
          transcript: file,
          cwd: undefined,
          modifiedMs: 0,
          unreadable,
        },
      ];
    }
  });
}
