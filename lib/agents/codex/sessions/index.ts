import { basename, join } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { processes } from '../../../system/process-table.ts';
import type { LiveSession, Session, SessionsPart } from '../../contract/sessions.ts';
import { folderVariables } from '../../shared/store-variables.ts';
import { codexSessions, isEarlyHeader, isMeta } from './rollout.ts';
import { codexHome } from './store.ts';
import { repointRollouts, threadCopy, threadUpdate } from './threads.ts';
import { carryTrust, trustEntries } from './trust.ts';

const LOCK_ADVICE =
  "If you have just quit Codex, its daemon still holds the thread's lock. Waiting a minute mends that.";

/** Old messages, and what Codex downloads or works out again. */
const HISTORY =
  /^((archived_)?sessions|shell_snapshots|thread-writer-locks|skills\/\.system|worktrees|packages)$|\.jsonl$/;

/** A live thread holds a lock on its file. The file alone means nothing. */
function live(root: Root, sessions: Session[]): LiveSession[] {
  const folder = join(codexHome(root), 'thread-writer-locks');
  const locks = new Set(namesIn(folder).map((name) => basename(name, '.lock')));
  const asked = sessions.length > 0 ? sessions : [...locks].map((id) => ({ id, cwd: undefined }));
  return asked.flatMap(({ id, cwd }) => {
    const pid = locks.has(id) ? processes.lockHolder(join(folder, `${id}.lock`)) : undefined;
    return pid === undefined ? [] : [{ pid, id, cwd, advice: LOCK_ADVICE }];
  });
}

function kindOf(line: Line): 'transcript' | 'prompt history' | undefined {
  if (isMeta(line) || isEarlyHeader(line)) return 'transcript';
  const isPrompt =
    typeof line.session_id === 'string' && typeof line.ts === 'number' && typeof line.text === 'string';
  return isPrompt && Object.keys(line).length === 3 ? 'prompt history' : undefined;
}

export const sessions: SessionsPart = {
  list: codexSessions,
  live,
  carry: {
    plan(order) {
      repointRollouts(order);
      carryTrust(order);
    },
    relocation: async () => (await import('./relocate.ts')).relocation,
    kinds: [threadUpdate, threadCopy, trustEntries],
  },
  residue: { places: (root) => [{ path: codexHome(root), except: HISTORY }], projectPaths: ['.codex'] },
  storeVariables: (root) => folderVariables(root, ['CODEX_HOME', 'CODEX_SQLITE_HOME']),
  // Only `codex exec` runs without a terminal, and `resume` is a subcommand of that too.
  resumeCommand: (_, { id }, args) => ({
    command:
      args[0] === 'exec'
        ? ['codex', 'exec', 'resume', id, ...args.slice(1)]
        : ['codex', 'resume', id, ...args],
    env: {},
  }),
  recognise: {
    kindOf,
    telltales: [
      ['session_meta', 'payload'],
      ['id', 'timestamp', 'instructions'],
      ['session_id', 'ts', 'text'],
    ],
  },
  sessionVariable: 'CODEX_THREAD_ID',
  conversation: async () => (await import('./conversation.ts')).reader,
};
