import { abandonCarry } from '../../carry/abandon.ts';
import { runCarry } from '../../carry/engine.ts';
import { stepNamed, steps } from '../../carry/steps/index.ts';
import { portablePath } from '../../paths/windows.ts';
import { agentOption } from '../agent-option.ts';
import { agentWords, concludeCarry, retiredOption, verboseOption } from '../carrying.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { withProgress } from '../progress.ts';

export const command = defineCommand({
  usage: 'carry [step]',
  summary: 'Repair sessions after the fact',
  examples: [
    ['carry', 'See what a plain mv, cp -r or worktree removal left behind'],
    ['carry --from ~/old/app --apply', 'Carry from a path that you name'],
  ],
  options: (yargs) =>
    yargs
      .positional('step', {
        choices: steps.map(({ name }) => name),
        default: 'project',
        describe: 'What to carry',
      })
      .options({
        from: { type: 'string', requiresArg: true, describe: 'The old path' },
        apply: { type: 'boolean', describe: 'Make the changes; without it, only plan' },
        abandon: {
          type: 'boolean',
          conflicts: ['from', 'agent'],
          describe: 'Give up an unfinished carry, and say what lies where',
        },
        agent: agentOption,
        retired: retiredOption,
        verbose: verboseOption,
        json: jsonOption,
      }),
  async run(
    { step, apply = false, agent: agents, retired = false, abandon, verbose, json, ...typed },
    context,
  ) {
    const { root, cwd } = context;
    const from = typed.from === undefined ? undefined : context.path(portablePath(typed.from));
    const words = [
      'carry',
      ...(step === 'project' ? [] : [step]),
      ...(from === undefined ? [] : ['--from', from]),
      ...agentWords(agents),
      ...(retired ? ['--retired'] : []),
      '--apply',
      ...(step === 'project' ? ['-C', cwd] : []),
    ];
    const request = { kind: 'repair', root, cwd, from, command: words, agents, retired, apply } as const;
    const outcome = await withProgress((reporter) =>
      abandon
        ? abandonCarry({ ...request, ...reporter })
        : runCarry(stepNamed(step), { ...request, ...reporter }),
    );
    await concludeCarry(root, outcome, json, words, verbose);
  },
});
