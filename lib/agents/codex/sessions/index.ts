import type { Line } from '../../../formats/json-lines.ts';
import type { SessionsPart } from '../../contract/sessions.ts';
import { folderVariables } from '../../shared/store-variables.ts';
import { liveCodex } from './live.ts';
import { codexSessions, isEarlyHeader, isMeta } from './rollout.ts';
import { codexHome } from './store.ts';
import { repointRollouts, threadCopy, threadUpdate } from './threads.ts';
import { carryTrust, trustEntries } from './trust.ts';

/** Old messages, and what Codex downloads or works out again. */
const HISTORY =
  /^((archived_)?sessions|shell_snapshots|thread-writer-locks|skills\/\.system|worktrees|packages)$|\.jsonl$/;

function kindOf(line: Line): 'transcript' | 'prompt history' | undefined {
  if (isMeta(line) || isEarlyHeader(line)) return 'transcript';
  const isPrompt =
    typeof line.session_id === 'string' && typeof line.ts === 'number' && typeof line.text === 'string';
  return isPrompt && Object.keys(line).length === 3 ? 'prompt history' : undefined;
}

export const sessions: SessionsPart = {
  list: codexSessions,
  live: liveCodex,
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
