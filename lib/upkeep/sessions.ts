import { dirname, join } from 'node:path';
import { agents } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { situationOf } from '../carry/detect/situation.ts';
import { runCarry } from '../carry/engine.ts';
import { project as projectStep } from '../carry/steps/project/index.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { describeUnreadDatabases } from '../sessions/databases.ts';
import { allSessions, projectSessions, resolvedOrNothing } from '../sessions/find.ts';
import { findOrigin } from '../sessions/origin.ts';
import { heirOf, type Stranded, strandedSessions } from '../sessions/stranded.ts';
import { readRegistry, type Registry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { describeSize } from '../system/limits.ts';
import { isRefusal } from '../system/refusal.ts';
import { isPlainName, plural } from '../system/text.ts';
import { walkTree } from '../system/tree.ts';
import { nextAfter } from './bad-files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const topic = 'sessions';

function tally(sessions: Session[]): string {
  const counts = agents.flatMap(({ name }) => {
    const count = sessions.filter(({ agent }) => agent === name).length;
    return count > 0 ? [`${count} ${name}`] : [];
  });
  return plural(sessions.length, 'session') + (counts.length > 0 ? ` (${counts.join(', ')})` : '');
}

/** The transcripts, and the folder that a client keeps beside one under its id, as for subagents and tool results. */
function bytesOf(sessions: Session[]): number {
  const paths = new Set(
    sessions.flatMap(({ id, transcript }) => [
      transcript,
      ...(isPlainName(id) ? [join(dirname(transcript), id)] : []),
    ]),
  );
  const entries = [...paths].flatMap((path) => [...walkTree(path)]);
  return entries.reduce((sum, [, stats]) => sum + (stats.isFile() ? stats.size : 0), 0);
}

/** Asks the engine for a plan, so that `status` and `carry` cannot disagree. */
async function needsCarry({ root, cwd, project }: StatusRequest): Promise<Finding[]> {
  const command = ['carry', '--apply', '-C', cwd];
  const request = {
    root,
    cwd,
    command,
    apply: false,
    progress: () => {},
    warn: () => {},
    kind: 'implicit' as const,
  };
  // If the project is where it was, sessions to carry are those of a removed worktree. That is everyday work.
  const isInPlace = (): boolean => situationOf(request, readRegistry(root)).shifts.length === 0;
  try {
    const { title, changed, resumed, counts } = await runCarry(projectStep, request);
    if (changed === 0 || resumed) return [];
    const next = suggest(root, ...command);
    return counts.sessions && isInPlace()
      ? [{ topic, level: 'note', message: `${title}. A carry makes its sessions resumable here.`, next }]
      : [
          {
            topic,
            level: 'problem',
            message: `${title}. A carry would make ${plural(changed, 'change')}.`,
            next,
          },
        ];
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const isEveryday = isInPlace() && strandedSessions(projectSessions(root, project)).length > 0;
    const message = `A carry is due, and would be refused: ${error.message}`;
    return [{ topic, level: isEveryday ? 'note' : 'problem', message, next: nextAfter(root, error) }];
  }
}

/** The repository, still in its place, of which a folder that is gone was a worktree or a part. */
function homeOf(registry: Registry, { path, sessions }: Stranded): string | undefined {
  const listing = registry.projects.find(
    (entry) =>
      entry.path !== path && entry.checkouts.some((checkout) => resolvedOrNothing(checkout) === path),
  );
  const around = findOutermostCheckout(
    listing?.path ?? sessions.find(({ worktree }) => worktree)?.worktree?.enteredFrom ?? path,
  );
  return around && repositoryOf(around).path;
}

function stranded(root: Root, sessions: Session[]): Finding[] {
  const registry = readRegistry(root);
  const shifts = registry.projects.flatMap(({ path }) =>
    isFolder(path) ? findOrigin(registry, path).shifts : [],
  );
  return strandedSessions(sessions).map((lost) => {
    const { path, sessions: group } = lost;
    const heir = shifts.find(({ from }) => from === path)?.to ?? heirOf(root, path);
    const home = homeOf(registry, lost);
    const message = `Stranded in ${path}, which is gone: ${tally(group)}.`;
    if (heir !== undefined)
      return { topic, level: 'problem', message, next: suggest(root, 'carry', '--apply', '-C', heir) };
    return home === undefined
      ? {
          topic,
          level: 'problem',
          message: `${message} To see the plan, run this in the folder that took its place, and in no other.`,
          next: suggest(root, 'carry', '--from', path),
        }
      : { topic, level: 'note', message, next: suggest(root, 'carry', '-C', home) };
  });
}

export const sessionsUpkeep: Upkeep = {
  async status(request) {
    const { root, project, all } = request;
    const sessions = all ? allSessions(root) : projectSessions(root, project);
    const summary: Finding = {
      topic,
      level: 'ok',
      message: `${tally(sessions)} in ${all ? root.path : project.path}, taking ${describeSize(bytesOf(sessions))}`,
    };
    const unread = describeUnreadDatabases(root).map((message): Finding => ({
      topic,
      level: 'note',
      message,
    }));
    return [summary, ...unread, ...(await needsCarry(request)), ...(all ? stranded(root, sessions) : [])];
  },
};

export const rootUpkeep: Upkeep = {
  status({ root }) {
    const standing = rootStanding(root);
    if (standing.kind === 'live' || standing.kind === 'unmarked') return [];
    const message =
      standing.kind === 'copy'
        ? `${root.path} is a copy of ${standing.mark.path}, so it writes nothing outside itself.`
        : `${root.path} was last in use at ${standing.mark.path}.`;
    return [{ topic: 'root', level: 'note', message, next: suggest(root, 'publish') }];
  },
};
