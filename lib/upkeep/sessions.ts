import { agents } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { runCarry } from '../carry/engine.ts';
import { project as projectStep } from '../carry/steps/project/index.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { describeUnreadDatabases } from '../sessions/databases.ts';
import { allSessions, projectSessions } from '../sessions/find.ts';
import { findOrigin } from '../sessions/origin.ts';
import { heirOf, strandedSessions } from '../sessions/stranded.ts';
import { readRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { isRefusal } from '../system/refusal.ts';
import { plural } from '../system/text.ts';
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

/** Asks the engine for a plan, so that `status` and `carry` cannot disagree. */
async function needsCarry({ root, cwd }: StatusRequest): Promise<Finding[]> {
  const command = ['carry', '--apply', '-C', cwd];
  try {
    const request = { root, cwd, command, apply: false, progress: () => {}, warn: () => {} };
    const { title, changed, resumed } = await runCarry(projectStep, { ...request, kind: 'implicit' });
    if (changed === 0 || resumed) return [];
    return [
      {
        topic,
        level: 'problem',
        message: `${title}. A carry would make ${plural(changed, 'change')}.`,
        next: suggest(root, ...command),
      },
    ];
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return [
      {
        topic,
        level: 'problem',
        message: `A carry is due, and would be refused: ${error.message}`,
        next: nextAfter(root, error),
      },
    ];
  }
}

function stranded(root: Root, sessions: Session[]): Finding[] {
  const registry = readRegistry(root);
  const shifts = registry.projects.flatMap(({ path }) =>
    isFolder(path) ? findOrigin(registry, path).shifts : [],
  );
  return strandedSessions(sessions).map(({ path, sessions: group }) => {
    const around = findOutermostCheckout(
      group.find(({ worktree }) => worktree)?.worktree?.enteredFrom ?? path,
    );
    const heir = shifts.find(({ from }) => from === path)?.to ?? heirOf(root, path);
    const home = around && repositoryOf(around).path;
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
      : { topic, level: 'problem', message, next: suggest(root, 'carry', '-C', home) };
  });
}

export const sessionsUpkeep: Upkeep = {
  async status(request) {
    const { root, project, all } = request;
    const sessions = all ? allSessions(root) : projectSessions(root, project);
    const summary: Finding = {
      topic,
      level: 'ok',
      message: `${tally(sessions)} in ${all ? root.path : project.path}`,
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
