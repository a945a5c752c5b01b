import type { Session } from '../agents/contract/sessions.ts';
import {
  type CleaningClient,
  cleaningClients,
  describeCleanup,
  describeOverride,
  isDueSoon,
  keepCommand,
  keepsSessions,
  shorterPeriods,
} from '../sessions/cleanup.ts';
import { allSessions, projectSessions } from '../sessions/find.ts';
import { selectAgents } from '../agents/index.ts';
import { plural } from '../system/text.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const topic = 'clean-up';

function findingsFor(
  { root, cwd, project }: StatusRequest,
  client: CleaningClient,
  sessions: Session[],
): Finding[] {
  const { cleanup, period } = client;
  const folders = new Set([project.path, cwd, ...sessions.flatMap((session) => session.cwd ?? [])]);
  const overrides = shorterPeriods(client, [...folders]);
  const shortest = overrides.reduce((a, b) => (b.days < a.days ? b : a), period);
  const due = sessions.flatMap((session) => {
    const own = cleanup.isPerFolder ? (cleanup.projectPeriod(session.cwd ?? cwd) ?? period) : shortest;
    return isDueSoon(cleanup, session, own.days) ? [own] : [];
  });
  const warnings = [...new Map(due.map((own) => [own.days, own])).values()].map((own): Finding => ({
    topic,
    level: 'note',
    message: `${plural(due.filter(({ days }) => days === own.days).length, 'session')} will be deleted within a week: ${describeCleanup(cleanup, own)}.`,
    ...(keepsSessions(period) ? {} : { next: keepCommand(root) }),
  }));
  return [
    ...warnings,
    ...overrides.map((override): Finding => ({
      topic,
      level: 'note',
      message: describeOverride(cleanup, override),
    })),
  ];
}

export const cleanupUpkeep: Upkeep = {
  async status(request) {
    const { root, project, all } = request;
    return (await cleaningClients(root)).flatMap((client) => {
      const agents = selectAgents([client.agent]);
      return findingsFor(
        request,
        client,
        all ? allSessions(root, agents) : projectSessions(root, project, agents),
      );
    });
  },
};
