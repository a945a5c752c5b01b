// Some clients delete old sessions, which ends `why`, search and resume for them.
import type { Cleanup, CleanupPeriod } from '../agents/contract/cleanup.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { agents } from '../agents/index.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { plural } from '../system/text.ts';

/** The period that `init` sets. */
export const KEEP_DAYS = 3650;

const DAY_MS = 86_400_000;
const WARNING_DAYS = 7;

export interface CleaningClient {
  agent: string;
  cleanup: Cleanup;
  /** By the user's own settings. */
  period: CleanupPeriod;
}

/** The user's clients that can delete old sessions. */
export async function cleaningClients(root: Root): Promise<CleaningClient[]> {
  const clients: CleaningClient[] = [];
  for (const { name, sessions } of agents) {
    const cleanup = await sessions.cleanup?.();
    const period = cleanup?.userPeriod(root);
    if (cleanup && period) clients.push({ agent: name, cleanup, period });
  }
  return clients;
}

export const keepsSessions = ({ days }: CleanupPeriod): boolean => days >= KEEP_DAYS;

/** Whether a client with this period deletes a session within a week. */
export const isDueSoon = (cleanup: Cleanup, session: Session, days: number): boolean =>
  cleanup.lastUsedMs(session) < Date.now() - (days - WARNING_DAYS) * DAY_MS;

export const keepCommand = (root: Root): string => suggest(root, 'init', '--keep-sessions');

export const describeCleanup = ({ client }: Cleanup, { days }: CleanupPeriod): string =>
  `${client} deletes a session after ${plural(days, 'day')} without use`;

export const describeOverride = (
  { client, setting }: Cleanup,
  { file, days, written }: CleanupPeriod,
): string =>
  `${file} sets ${setting} to ${written ?? days}, which overrides your own setting whenever ${client} starts there. Take it out to keep old sessions.`;

/** The settings in these folders that make a client delete sessions sooner than the user's own would. */
export const shorterPeriods = ({ cleanup, period }: CleaningClient, folders: string[]): CleanupPeriod[] =>
  folders
    .flatMap((folder) => cleanup.projectPeriod(folder) ?? [])
    .filter((own) => own.days < period.days && !keepsSessions(own));
