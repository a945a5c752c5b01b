import { emptyReport } from '../../install/steps.ts';
import { uninstall, uninstallAgents } from '../../install/uninstall.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { mentionKeptSetting } from '../keep-sessions.ts';
import { print } from '../output.ts';
import { printSteps } from '../steps.ts';

export const command = defineCommand({
  usage: 'uninstall',
  summary: 'Take out the hooks, and unwrap every server',
  examples: [
    ['uninstall', "Remove rootbound's entries, and keep its state"],
    ['uninstall --agent codex', 'Remove them from one client that was added'],
    ['uninstall --purge', 'Remove its state too; transcripts stay'],
  ],
  options: (yargs) =>
    yargs
      .option('agent', { ...agentOption, describe: 'Only from these added clients', conflicts: 'purge' })
      .option('purge', {
        type: 'boolean',
        describe: 'Also remove the registry, ledger and journals',
      })
      .option('json', jsonOption),
  async run({ agent, purge = false, json }, { root, cwd }) {
    // First, since it loads code from the installed copy, which is about to go.
    const kept = emptyReport();
    if (!agent) await mentionKeptSetting(root, kept);
    const report = await (agent ? uninstallAgents(root, cwd, agent) : uninstall(root, { cwd, purge }));
    if (report.failures.length === 0) report.notes.push(...kept.notes);
    if (!json && report.steps.length + report.failures.length === 0) print('There was nothing to remove.');
    return printSteps(report, 'removed', json);
  },
});
