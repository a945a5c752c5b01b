import { constants } from 'node:os';
import { execa } from 'execa';
import { launchFor } from '../../sessions/resume.ts';
import { Refusal } from '../../system/refusal.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand } from '../command.ts';
import { sessionInRemadeWorktree, sessionToResume } from '../resuming.ts';
import { parseWords } from '../search-options.ts';

export const command = defineCommand({
  usage: 'resume [words..]',
  summary: 'Continue a session in its own checkout',
  examples: [
    ['resume', "Continue this project's newest session"],
    ['resume retry upload', 'Continue the one in which both words were said'],
    ['resume 3f2a91c0 --worktree', 'Continue in its worktree, which was removed'],
    ['resume 3f2a91c0 -- --model opus', 'Pass arguments on to the client'],
  ],
  options: (yargs) =>
    yargs
      .positional('words', {
        type: 'string',
        array: true,
        describe: 'An id, its start, or words that were said',
      })
      .option('id', { type: 'string', array: true, hidden: true })
      .option('worktree', {
        type: 'boolean',
        describe: 'Make its removed worktree again, and continue there',
      })
      .option('agent', agentOption),
  async run({ words: typed = [], id = [], agent, worktree }, { root, cwd, rest }) {
    const wanted = { cwd, words: parseWords([...id, ...typed]), agentNames: agent };
    const session = await (worktree ? sessionInRemadeWorktree : sessionToResume)(root, wanted);
    const {
      command: [program = '', ...args],
      ...options
    } = launchFor(root, session, rest);
    // The terminal sends Ctrl-C to the client too, which decides what it means.
    process.on('SIGINT', () => {});
    const result = await execa(program, args, { ...options, stdio: 'inherit', reject: false });
    if (result.code === 'ENOENT')
      throw new Refusal(`Cannot resume ${session.id}: ${program} is not on PATH.`);
    return result.exitCode ?? 128 + constants.signals[result.signal ?? 'SIGKILL'];
  },
});
