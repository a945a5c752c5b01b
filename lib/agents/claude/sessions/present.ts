import type { Root } from '../../../store/root.ts';
import { ancestorPids } from '../../../system/ancestors.ts';
import { liveClaudeSessions } from './live.ts';

/** An MCP server keeps the session id that it was started with, through /clear and --continue. The client knows better. */
export function presentClaudeSession(root: Root): string | undefined {
  const live = liveClaudeSessions(root);
  if (live.length === 0) return undefined;
  for (const pid of ancestorPids()) {
    const client = live.find((session) => session.pid === pid);
    // A shell command is told the client's pid and a true id, which holds if the command outlasts its session.
    if (client) return root.env.CLAUDE_PID === String(pid) ? undefined : client.id;
  }
  return undefined;
}
