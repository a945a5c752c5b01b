import { join } from 'node:path';
import {
  type Line,
  linesBackwardIn,
  linesForward,
  pickFrom,
  readFirstLine,
  readTail,
  withOpenFile,
} from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { asTitle, pathField, readSession, textField } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { promptOf } from './prompt.ts';
import { folderPrefix, piStore } from './store.ts';

const NEWEST_FORMAT = 3;

export const isHeader = (line: Line): boolean =>
  line.type === 'session' &&
  typeof line.id === 'string' &&
  typeof line.cwd === 'string' &&
  ('version' in line || 'timestamp' in line);

const read = (transcript: string): Partial<Session> =>
  withOpenFile(transcript, (file) => {
    const header = parseLine(readFirstLine(file) ?? '') ?? {};
    const [id, cwd] = [textField(header.id), pathField(header.cwd)];
    if (!isHeader(header) || !id || !cwd) return { unreadable: 'its first line is no pi session header' };
    if (typeof header.version === 'number' && header.version > NEWEST_FORMAT)
      return { cwd, unreadable: `its format, ${header.version}, is not known` };
    const name = pickFrom(linesBackwardIn(readTail(file), 'session_info'), (line) => textField(line.name));
    return {
      id,
      cwd,
      modifiedMs: file.modifiedMs,
      title: asTitle(name ?? pickFrom(linesForward(file, '"user"'), promptOf)),
    };
  });

export function piSessions(root: Root, within?: string[]): Session[] {
  const store = piStore(root);
  // Some volumes ignore letter case.
  const wanted = (name: string): boolean =>
    within?.some((path) => name.toLowerCase().startsWith(folderPrefix(path).toLowerCase())) ?? true;
  const folders = store.flat
    ? [store.folder]
    : namesIn(store.folder).flatMap((name) => (wanted(name) ? [join(store.folder, name)] : []));
  return folders.flatMap((folder) =>
    namesIn(folder)
      .filter((name) => name.endsWith('.jsonl'))
      .flatMap((name) =>
        readSession({ agent: 'pi', id: name, transcript: join(folder, name) }, () =>
          read(join(folder, name)),
        ),
      ),
  );
}
