import { constants } from 'node:os';
import { execa } from 'execa';
import { runCarry } from '../../carry/engine.ts';
import { project } from '../../carry/steps/project/index.ts';
import { chooseSession, launchFor } from '../../sessions/resume.ts';
import type { Root } from '../../store/root.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand } from '../command.ts';
import { printNotice } from '../output.ts';
import { withProgress } from '../progress.ts';

async function carryIfNeeded(root: Root, cwd: string): Promise<void> {
  const request = { root, cwd, command: ['carry', '--apply', '-C', cwd], apply: true };
  const { title, changed, notes } = await withProgress((reporter) =>
    runCarry(project, { ...request, ...reporter, kind: 'implicit' }),
  );
  if (changed > 0) printNotice([`${title}: ${plural(changed, 'change')} made.`, ...notes].join('\n'));
}

export const command = defineCommand({
  usage: 'resume [id]',
  summary: 'Continue a session in its own checkout',
  examples: [
    ['resume', "Continue this project's newest session"],
    ['resume 3f2a91c0 -- --model opus', 'Pass arguments on to the client'],
  ],
  options: (yargs) =>
    yargs
      .positional('id', { type: 'string', describe: 'A session id, or its start' })
      .option('agent', agentOption),
  async run({ id, agent }, { root, cwd, rest }) {
    await carryIfNeeded(root, cwd);
    let session = chooseSession(root, cwd, id, agent);
    const home = session.worktree?.enteredFrom;
    if (!isFolder(session.cwd ?? '') && home !== undefined && isFolder(home)) {
      // It is another project's, from a worktree that is gone.
      await carryIfNeeded(root, home);
      session = chooseSession(root, home, session.id, agent);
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
