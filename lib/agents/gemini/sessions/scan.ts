import { join } from 'node:path';
import { linesForward, withOpenFile } from '../../../formats/json-lines.ts';
import { mayLieIn } from '../../../paths/containment.ts';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { asTitle, readSession } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { firstPrompt, headerOf, idIn, isOneObject, oneObjectAsLines } from './chat.ts';
import { geminiStores, type Slug, slugsIn } from './store.ts';

const read = (transcript: string): Partial<Session> =>
  withOpenFile(transcript, (file) => {
    const lines = isOneObject(transcript) ? oneObjectAsLines(transcript) : undefined;
    const header = lines ? lines[0] : headerOf(file);
    const id = idIn(header);
    if (id === undefined) return { unreadable: 'it has no header with a sessionId' };
    const title = asTitle(firstPrompt(lines ?? linesForward(file, '"user"')));
    // Each start leaves a chat, even if nothing is typed.
    return {
      id,
      title,
      modifiedMs: file.modifiedMs,
      auxiliary: title === undefined || header?.kind === 'subagent',
    };
  });

export function sessionsOf({ folder, owner }: Slug): Session[] {
  const sessions = namesIn(join(folder, 'chats'))
    .filter((name) => /^session-.*\.jsonl?$/.test(name))
    .flatMap((name) => {
      const transcript = join(folder, 'chats', name);
      return readSession({ agent: 'gemini', id: name, transcript }, () => read(transcript));
    })
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
  // A session can have several files, of which the client resumes the newest.
  const listed = new Set<string>();
  return sessions.map((session) => {
    const auxiliary = session.auxiliary === true || listed.has(session.id);
    if (!auxiliary) listed.add(session.id);
    return { ...session, cwd: owner, auxiliary };
  });
}

export function geminiSessions(root: Root, within?: string[], except: string[] = []): Session[] {
  const isWithin = mayLieIn(within);
  return geminiStores(root)
    .flatMap((store) => slugsIn(store, within))
    .filter(({ owner }) => !except.includes(owner) && isWithin(owner))
    .flatMap(sessionsOf);
}
