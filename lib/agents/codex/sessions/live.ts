import { basename, join } from 'node:path';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { processes } from '../../../system/process-table.ts';
import type { LiveSession, Session } from '../../contract/sessions.ts';
import { codexHome } from './store.ts';

const LOCK_ADVICE =
  "If you have just quit Codex, its daemon still holds the thread's lock. Waiting a minute mends that.";

/** A live thread holds a lock on its file. The file alone means nothing. */
export function liveCodex(root: Root, sessions: Session[]): LiveSession[] {
  const folder = join(codexHome(root), 'thread-writer-locks');
  const locks = new Set(namesIn(folder).map((name) => basename(name, '.lock')));
  const asked = sessions.length > 0 ? sessions : [...locks].map((id) => ({ id, cwd: undefined }));
  return asked.flatMap(({ id, cwd }) => {
    const pid = locks.has(id) ? processes.lockHolder(join(folder, `${id}.lock`)) : undefined;
    return pid === undefined ? [] : [{ pid, id, cwd, advice: LOCK_ADVICE }];
  });
}
