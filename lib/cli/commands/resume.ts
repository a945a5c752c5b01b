import { constants } from 'node:os';
import { execa } from 'execa';
import type { Session } from '../../agents/sessions.ts';
import { runCarry } from '../../carry/engine.ts';
import { project } from '../../carry/steps/project/index.ts';
import { findProject } from '../../checkout/project.ts';
import { chooseSession, launchFor } from '../../sessions/resume.ts';
import type { Root } from '../../store/root.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand } from '../command.ts';
import { printNotice, printWarning } from '../output.ts';
import { withProgress } from '../progress.ts';
import { parseWords } from '../search-options.ts';
import { printSessions } from '../session-table.ts';

async function carryIfNeeded(root: Root, cwd: string): Promise<void> {
  const request = { root, cwd, command: ['carry', '--apply', '-C', cwd], apply: true };
  const { title, changed, notes } = await withProgress((reporter) =>
    runCarry(project, { ...request, ...reporter, kind: 'implicit' }),
  );
  if (changed > 0) printNotice([`${title}: ${plural(changed, 'change')} made.`, ...notes].join('\n'));
}

async function oneSession(
  root: Root,
  cwd: string,
  words: string[],
  agentNames: string[] | undefined,
): Promise<Session> {
  const choice = await chooseSession(root, { cwd, words, agentNames, warn: printWarning });
  if (choice.kind === 'one') return choice.session;
  printSessions({
    rows: choice.found,
    among: choice.among,
    home: root.env.HOME,
    project: findProject(cwd).path,
  });
  throw new Refusal(`${choice.found.length} sessions match. Give more words, or the id of one.`);
}

export const command = defineCommand({
  usage: 'resume [words..]',
  summary: 'Continue a session in its own checkout',
  examples: [
    ['resume', "Continue this project's newest session"],
    ['resume retry upload', 'Continue the one in which both words were said'],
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
      .option('agent', agentOption),
  async run({ words: typed = [], id = [], agent }, { root, cwd, rest }) {
    const words = parseWords([...id, ...typed]);
    await carryIfNeeded(root, cwd);
    let session = await oneSession(root, cwd, words, agent);
    const home = session.worktree?.enteredFrom;
    if (!isFolder(session.cwd ?? '') && home !== undefined && isFolder(home)) {
      // It is another project's, from a worktree that is gone.
      await carryIfNeeded(root, home);
      session = await oneSession(root, home, [session.id], agent);
    }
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
