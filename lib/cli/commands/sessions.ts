import { relative } from 'node:path';
import ms from 'ms';
import { selectAgents } from '../../agents/index.ts';
import type { Session } from '../../agents/sessions.ts';
import { findProject } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { allSessions, projectSessions } from '../../sessions/find.ts';
import { runningAs, runningSessions } from '../../sessions/live.ts';
import { describeShift, findOrigin } from '../../sessions/origin.ts';
import { readRegistry } from '../../store/registry.ts';
import { suggest } from '../../store/suggest.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';
import { printTable } from '../table.ts';

/** The shortest start of each id that `resume` can tell from the others, but no fewer than 8 characters. */
function shortIds(sessions: Session[]): Map<string, string> {
  const ids = [...new Set(sessions.map(({ id }) => id))].sort();
  return new Map(
    ids.map((id, index) => {
      let length = 8;
      while (
        length < id.length &&
        [ids[index - 1], ids[index + 1]].some((other) => other?.startsWith(id.slice(0, length)))
      )
        length++;
      return [id, id.slice(0, length)];
    }),
  );
}

function printSessions(sessions: (Session & { live: boolean })[], home = '/', project?: string): void {
  const ids = shortIds(sessions);
  function place(cwd: string): string {
    if (project !== undefined && contains(project, cwd)) return relative(project, cwd) || '.';
    return home !== '/' && contains(home, cwd) ? `~/${relative(home, cwd)}` : cwd;
  }
  printTable(
    [
      { title: 'ID' },
      { title: 'AGENT' },
      { title: 'AGE' },
      { title: 'CHECKOUT', cut: 'start' },
      { title: 'BRANCH', cut: 'end' },
      { title: 'TITLE', cut: 'end' },
    ],
    sessions.map(({ id, agent, live, modifiedMs, cwd, branch = '', title = '' }) => [
      ids.get(id) ?? id,
      agent,
      live ? 'live' : ms(Math.max(1000, Date.now() - modifiedMs)),
      cwd === undefined ? '' : place(cwd),
      branch,
      title,
    ]),
  );
}

export const command = defineCommand({
  usage: 'sessions',
  summary: "List this project's sessions",
  examples: [['sessions --all --agent codex', "Every project's Codex threads"]],
  options: (yargs) =>
    yargs.options({
      all: { type: 'boolean', describe: 'Every project in the root' },
      agent: agentOption,
      json: jsonOption,
    }),
  run({ all, agent, json }, context) {
    const { root } = context;
    const agents = selectAgents(agent);
    const project = all ? undefined : findProject(context.cwd);
    const found = project ? projectSessions(root, project, agents) : allSessions(root, agents);
    const running = runningSessions(root, found, agents);
    const sessions = found.map((session) => ({
      ...session,
      live: runningAs(running, session) !== undefined,
    }));
    const registry = readRegistry(root);
    if (registry.damage !== undefined)
      printWarning(
        `The registry is damaged, so only transcripts were read: ${registry.damage}\nNext: ${suggest(root, 'prune')}`,
      );
    const [shift] = project ? findOrigin(registry, context.cwd).shifts : [];
    if (shift)
      printWarning(
        `${describeShift(shift)}, and its sessions are still there.\nNext: ${suggest(root, 'carry', '--apply', '-C', shift.to)}`,
      );
    if (json) {
      printJson(
        sessions.map(
          ({ id, agent: name, cwd = null, transcript, modifiedMs, branch = null, title = null, live }) => ({
            id,
            agent: name,
            cwd,
            transcript,
            modified: new Date(modifiedMs).toISOString(),
            branch,
            title,
            live,
          }),
        ),
      );
    } else if (sessions.length === 0) print(`No sessions in ${project?.path ?? root.path}.`);
    else printSessions(sessions, root.env.HOME, project?.path);
  },
});
