import { mkdirSync } from 'node:fs';
import { constants } from 'node:os';
import { execa } from 'execa';
import type { Session } from '../../agents/sessions.ts';
import { runCarry } from '../../carry/engine.ts';
import {
  backToWorktree,
  type LostWorktree,
  lostWorktreeOf,
  recipeFor,
} from '../../carry/steps/project/back-to-worktree.ts';
import { project } from '../../carry/steps/project/index.ts';
import { findProject } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { findOrigin } from '../../sessions/origin.ts';
import { registerCheckout } from '../../sessions/register.ts';
import { chooseSession, launchFor } from '../../sessions/resume.ts';
import { readRegistry } from '../../store/registry.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { mendGitHooks } from '../carrying.ts';
import { defineCommand } from '../command.ts';
import { printNotice, printWarning } from '../output.ts';
import { withProgress } from '../progress.ts';
import { parseWords } from '../search-options.ts';
import { printSessions } from '../session-table.ts';

async function carry(root: Root, cwd: string, step = project): Promise<void> {
  const request = { root, cwd, command: ['carry', '--apply', '-C', cwd], apply: true };
  const { title, changed, notes, folders } = await withProgress((reporter) =>
    runCarry(step, { ...request, ...reporter, kind: 'implicit' }),
  );
  if (changed === 0) return;
  printNotice([`${title}: ${plural(changed, 'change')} made.`, ...notes].join('\n'));
  await mendGitHooks(root, folders);
}

/** A session's own project, which need not be the one that was asked about. */
function lostWorktree(root: Root, cwd: string, session: Session): LostWorktree | undefined {
  for (const folder of [cwd, session.worktree?.enteredFrom, session.cwd]) {
    const owner = folder === undefined ? undefined : findProject(folder);
    const lost = owner?.kind === 'repository' ? lostWorktreeOf(root, owner, session) : undefined;
    if (lost) return lost;
  }
  return undefined;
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

/** Nothing is carried before the branch is known to be free, unless the project itself has moved. */
async function inItsWorktree(
  root: Root,
  cwd: string,
  words: string[],
  agents: string[] | undefined,
): Promise<Session> {
  if (findOrigin(readRegistry(root), cwd).shifts.length > 0) await carry(root, cwd);
  const session = await oneSession(root, cwd, words, agents);
  const lost = lostWorktree(root, cwd, session);
  if (!lost) {
    printNotice(`No removed worktree is on record for ${session.id}.`);
    return whereItIs(root, cwd, [session.id], [session.agent]);
  }
  const step = backToWorktree(lost, session);
  await carry(root, lost.repository.path, step);
  registerCheckout(root, lost.path);
  const back = await oneSession(root, lost.path, [session.id], [session.agent]);
  // It may have run in a subfolder that git does not track.
  if (back.cwd !== undefined && contains(lost.path, back.cwd)) mkdirSync(back.cwd, { recursive: true });
  return back;
}

async function whereItIs(
  root: Root,
  cwd: string,
  words: string[],
  agents: string[] | undefined,
): Promise<Session> {
  await carry(root, cwd);
  let session = await oneSession(root, cwd, words, agents);
  const home = session.worktree?.enteredFrom;
  if (!isFolder(session.cwd ?? '') && home !== undefined && isFolder(home)) {
    // It is another project's, from a worktree that is gone.
    await carry(root, home);
    session = await oneSession(root, home, [session.id], agents);
  }
  const lost = lostWorktree(root, cwd, session);
  if (lost && !(recipeFor(root, lost) instanceof Refusal)) {
    const again = suggest(root, 'resume', session.id, '--worktree', '-C', lost.repository.path);
    printNotice(
      `This session ran in the worktree ${lost.path}, which was removed. To continue there, on ${lost.branch}:\n  ${again}`,
    );
  }
  return session;
}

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
    const words = parseWords([...id, ...typed]);
    const session = await (worktree ? inItsWorktree : whereItIs)(root, cwd, words, agent);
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
