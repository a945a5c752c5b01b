import type { SessionsPart } from '../../sessions.ts';
import { variablesFor } from './database.ts';
import { liveOpencode } from './live.ts';
import { opencodeSessions } from './scan.ts';

export const sessions: SessionsPart = {
  list: opencodeSessions,
  live: liveOpencode,
  // Only `opencode run` works without a terminal.
  resumeCommand: (_, { id, transcript }, args) => ({
    command:
      args[0] === 'run'
        ? ['opencode', 'run', '--session', id, ...args.slice(1)]
        : ['opencode', '--session', id, ...args],
    env: variablesFor(transcript),
  }),
  // The client gives none. rootbound's plugin sets it.
  sessionVariable: 'OPENCODE_SESSION_ID',
  idPrefix: 'ses_',
};
