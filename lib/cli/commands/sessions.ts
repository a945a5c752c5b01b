import { selectAgents } from '../../agents/index.ts';
import { findProject } from '../../checkout/project.ts';
import { describeUnreadDatabases } from '../../sessions/databases.ts';
import { allSessions, projectSessions } from '../../sessions/find.ts';
import { runningAs, runningSessions } from '../../sessions/live.ts';
import { describeShift, findOrigin } from '../../sessions/origin.ts';
import { searchSessions } from '../../sessions/search.ts';
import { readRegistry } from '../../store/registry.ts';
import { suggest } from '../../store/suggest.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';
import { parseWords, searchOptions } from '../search-options.ts';
import { printSessions } from '../session-table.ts';

export const command = defineCommand({
  usage: 'sessions [words..]',
  summary: 'List or search sessions',
  examples: [
    ['sessions retry upload --since 2w', 'Recent sessions in which both words were said'],
    ['sessions --all --agent codex', "Every project's Codex threads"],
  ],
  options: (yargs) =>
    yargs.positional('words', { type: 'string', array: true, describe: 'Words that were all said' }).options({
      all: { type: 'boolean', describe: 'Every project in the root' },
      agent: agentOption,
      ...searchOptions,
      json: jsonOption,
    }),
  async run({ words: typed = [], all, agent, since, branch, limit, json }, context) {
    const words = parseWords([...typed, ...context.rest]);
    const { root } = context;
    const agents = selectAgents(agent);
    const project = all ? undefined : findProject(context.cwd);
    const listed = project ? projectSessions(root, project, agents) : allSessions(root, agents);
    const found = await searchSessions(root, listed, { words, sinceMs: since, branch, limit }, printWarning);
    const running = runningSessions(root, listed, agents);
    const sessions = found.map((session) => ({
      ...session,
      live: runningAs(running, session) !== undefined,
    }));
    for (const text of describeUnreadDatabases(root, agents)) printWarning(text);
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
          ({
            id,
            agent: name,
            cwd = null,
            transcript,
            modifiedMs,
            title = null,
            live,
            match,
            ...session
          }) => ({
            id,
            agent: name,
            cwd,
            transcript,
            modified: new Date(modifiedMs).toISOString(),
            branch: session.branch ?? null,
            title,
            live,
            ...(match && { match: { role: match.role, text: match.text } }),
          }),
        ),
      );
    } else if (sessions.length === 0)
      print(`No ${listed.length > 0 ? 'matching ' : ''}sessions in ${project?.path ?? root.path}.`);
    else printSessions({ rows: sessions, among: listed, home: root.env.HOME, project: project?.path });
  },
});
