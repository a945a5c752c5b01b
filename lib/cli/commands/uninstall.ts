import { uninstall } from '../../install/uninstall.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { mentionKeptSetting } from '../keep-sessions.ts';
import { print } from '../output.ts';
import { printSteps } from '../steps.ts';

export const command = defineCommand({
  usage: 'uninstall',
  summary: 'Take out the hooks, and unwrap every server',
  examples: [
    ['uninstall', "Remove rootbound's entries, and keep its state"],
    ['uninstall --purge', 'Remove its state too; transcripts stay'],
  ],
  options: (yargs) =>
    yargs
      .option('purge', {
        type: 'boolean',
        describe: 'Also remove the registry, ledger and journals',
      })
      .option('json', jsonOption),
  async run({ purge = false, json }, { root, cwd }) {
    const report = await uninstall(root, { cwd, purge });
    if (report.failures.length === 0) await mentionKeptSetting(root, report);
    if (!json && report.steps.length + report.failures.length === 0) print('There was nothing to remove.');
    return printSteps(report, 'removed', json);
  },
});
