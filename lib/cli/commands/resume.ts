import { agents } from '../../agents/index.ts';
import { launchFor } from '../../sessions/resume.ts';
import { agentOption } from '../agent-option.ts';
import { runClient } from '../client.ts';
import { defineCommand, UsageError } from '../command.ts';
import { sessionInRemadeWorktree, sessionToResume } from '../resuming.ts';
import { parseWords, sessionWords } from '../search-options.ts';

const CLIENTS = agents.filter(({ sessions }) => 'conversation' in sessions).map(({ name }) => name);

function parseClient(typed: unknown): string {
  if (typeof typed === 'string' && CLIENTS.includes(typed)) return typed;
  throw new UsageError(`--in takes one of ${CLIENTS.join(', ')}, not "${String(typed)}".`);
}

export const command = defineCommand({
  usage: 'resume [words..]',
  summary: 'Continue a session in its own checkout',
  examples: [
    ['resume', "Continue this project's newest session"],
    ['resume retry upload', 'Continue the one in which both words were said'],
    ['resume --in codex', 'Hand the newest over to another agent'],
    ['resume 3f2a91c0 --worktree', 'Continue in its worktree, which was removed'],
    ['resume 3f2a91c0 -- --model opus', 'Pass arguments on to the client'],
  ],
  options: (yargs) =>
    yargs
      .positional('words', sessionWords)
      .option('id', { type: 'string', array: true, hidden: true })
      .option('worktree', {
        type: 'boolean',
        describe: 'Make its removed worktree again, and continue there',
      })
      .option('in', {
        type: 'string',
        requiresArg: true,
        coerce: parseClient,
        describe: `Continue in another agent: ${CLIENTS.join(', ')}`,
      })
      .option('agent', agentOption),
  async run({ words: typed = [], id = [], agent, worktree, in: client }, { root, cwd, rest }) {
    const wanted = { cwd, words: parseWords([...id, ...typed]), agentNames: agent };
    const session = await (worktree ? sessionInRemadeWorktree : sessionToResume)(root, wanted, client);
    if (client !== undefined && client !== session.agent)
      return (await import('../handing-over.ts')).handOver(root, session, client, rest);
    const launch = launchFor(root, session, rest);
    return runClient(launch, launch.cwd);
  },
});
