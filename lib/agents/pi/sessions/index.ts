import type { SessionsPart } from '../../contract/sessions.ts';
import { folderVariables } from '../../shared/store-variables.ts';
import { livePi } from './live.ts';
import { isHeader, piSessions } from './scan.ts';
import { piFolder } from './store.ts';
import { carryPiTrust } from './trust.ts';

export const sessions: SessionsPart = {
  list: piSessions,
  live: livePi,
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
