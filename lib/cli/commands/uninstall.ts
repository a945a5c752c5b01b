import { uninstall, uninstallAgents } from '../../install/uninstall.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print } from '../output.ts';
import { printFailures, printReportJson, printSteps } from '../steps.ts';

export const command = defineCommand({
  usage: 'uninstall',
  summary: 'Take back what init did',
  examples: [
    ['uninstall', "Remove rootbound's entries, and keep its state"],
    ['uninstall --agent codex', 'Remove them from one client, which init then leaves out'],
    ['uninstall --purge', 'Remove its state too; transcripts and save points stay'],
  ],
  options: (yargs) =>
    yargs
      .option('agent', { ...agentOption, describe: 'Only from these clients', conflicts: 'purge' })
      .option('purge', {
        type: 'boolean',
        describe: 'Also remove the registry, ledger and journals',
      })
      .option('json', jsonOption),
  async run({ agent, purge = false, json }, { root, cwd }) {
    const report = await (agent ? uninstallAgents(root, cwd, agent) : uninstall(root, { cwd, purge }));
    if (!json && report.steps.length + report.failures.length === 0) print('There was nothing to remove.');
    if (json) printReportJson(report);
    else printSteps(report, 'removed');
    return printFailures(report);
  },
});
