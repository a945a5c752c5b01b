import { join } from 'node:path';
import { namedFolder } from '../../../store/root.ts';
import type { SessionsPart } from '../../contract/sessions.ts';
import { folderVariables } from '../../shared/store-variables.ts';
import { addedRows } from './added-rows.ts';
import { cellChanges } from './cells.ts';
import { opencodeDatabases, variablesFor } from './database.ts';
import { liveOpencode } from './live.ts';
import { newDatabase } from './new-database.ts';
import { projectRow } from './place.ts';
import { opencodeSessions } from './scan.ts';
import { sessionCopy } from './session-copy.ts';
import { repointSnapshots } from './snapshots.ts';

/** What `opencode export` prints. */
const EXPORT = /^\W{0,3}\{\s*"info":\s*\{\s*"id":\s*"ses_\w+",[^]{0,2000}?"projectID":/;

const isDatabase = (start: string): boolean =>
  start.startsWith('SQLite format 3\0') && /CREATE TABLE .session_share\b/.test(start);

export const sessions: SessionsPart = {
  list: opencodeSessions,
  databases: opencodeDatabases,
  live: liveOpencode,
  guessesLive: true,
  carry: {
    prepare(order) {
      repointSnapshots(order);
      return order;
    },
    relocation: async () => (await import('./relocate.ts')).relocation,
    kinds: [cellChanges, sessionCopy, addedRows, projectRow, newDatabase],
  },
  residue: {
    places: ({ env }) => [{ path: join(namedFolder(env.XDG_CONFIG_HOME || '~/.config', env), 'opencode') }],
    projectPaths: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  },
  storeVariables: (root) => ({
    ...folderVariables(root, ['XDG_DATA_HOME']),
    OPENCODE_DB: root.env.OPENCODE_DB,
  }),
  // Only `opencode run` works without a terminal.
  resumeCommand: (_, { id, transcript }, args) => ({
    command:
      args[0] === 'run'
        ? ['opencode', 'run', '--session', id, ...args.slice(1)]
        : ['opencode', '--session', id, ...args],
    env: variablesFor(transcript),
  }),
  recognise: {
    kindOf: () => undefined,
    telltales: [],
    document: {
      isTranscript: (start) => EXPORT.test(start) || isDatabase(start),
      telltaleLines: ['"ses_', 'session_share'],
    },
  },
  // The client gives none. rootbound's plugin sets it.
  sessionVariable: 'OPENCODE_SESSION_ID',
  idPrefix: 'ses_',
  conversation: async () => (await import('./conversation.ts')).reader,
};
