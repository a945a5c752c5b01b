import { agents } from '../agents/index.ts';
import { allSessions, projectSessions } from '../sessions/find.ts';
import type { Finding, Upkeep } from './types.ts';

/** Names each client in use here that turns git hooks off. No command mends that. */
export const uncheckedCommitsUpkeep: Upkeep = {
  status: ({ root, project, all }) =>
    agents.flatMap((agent): Finding[] => {
      const client = agent.sessions.skipsGitHooks;
      if (client === undefined || (!all && project.kind !== 'repository')) return [];
      const sessions = all ? allSessions(root, [agent]) : projectSessions(root, project, [agent]);
      const message = `${client} turns git hooks off in its shell, so the commits that it makes are neither checked nor linked.`;
      return sessions.length > 0 ? [{ topic: 'git hooks', level: 'note', message }] : [];
    }),
};
