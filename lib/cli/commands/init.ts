import { init } from '../../install/init.ts';
import type { InstallReport } from '../../install/steps.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printBullet } from '../output.ts';
import { adviceText, hasChanged, printFailures, printReportJson, printSteps } from '../steps.ts';

function printList(heading: string, items: string[]): void {
  if (items.length > 0) print(`\n${heading}`);
  for (const item of items) printBullet(item);
}

function printClosing(root: Root, report: InstallReport, dryRun: boolean): void {
  const changed = hasChanged(report);
  const protectedWhen = changed ? 'Protected from the next session on:' : 'Protected:';
  printList(dryRun && changed ? 'This would be protected:' : protectedWhen, report.protects);
  printList('Left for you:', report.todo.map(adviceText));
  if (!changed) print('\nThere was nothing to change.');
  else if (dryRun)
    print('\nNothing was written. To make these changes, leave out --dry-run. `uninstall` takes them back.');
  else print(`\nTo take back what was installed:\n  ${suggest(root, 'uninstall')}`);
  if (changed) for (const caveat of report.undoNotes) print(caveat);
  if (!dryRun && report.failures.length === 0) print(`Next: ${suggest(root, 'status')}`);
}

export const command = defineCommand({
  usage: 'init',
  summary: "Set up the protection: the user's, and this repository's",
  examples: [
    ['init', 'Install, upgrade or repair'],
    ['init --dry-run', 'See what that would change'],
    ['init --agent claude --no-wrap --no-keep-sessions', "Only Claude Code's and git's hooks, from now on"],
    ['init --shared', 'Also give the git hooks to a team that uses husky'],
  ],
  options: (yargs) =>
    yargs
      .option('agent', { ...agentOption, describe: 'Set up these clients, and not all that are found' })
      .option('wrap', { type: 'boolean', describe: 'Wrap MCP servers, even unwrapped ones. Off: --no-wrap' })
      .option('keep-sessions', {
        type: 'boolean',
        describe: 'Keep old sessions, even past your own period. Off: --no-keep-sessions',
      })
      .option('shared', { type: 'boolean', describe: 'Also write the tracked .husky files' })
      .option('downgrade', { type: 'boolean', describe: 'Replace a newer installed version' })
      .option('dry-run', { type: 'boolean', describe: 'Show what would change, and write nothing' })
      .option('json', jsonOption),
  async run(
    { agent, shared = false, downgrade = false, dryRun = false, keepSessions, wrap, json },
    { root, cwd },
  ) {
    const report = await init(root, { cwd, dryRun, shared, downgrade, wrap, keepSessions, agents: agent });
    if (json) printReportJson(report);
    else {
      printSteps(report, dryRun ? 'to install' : 'installed');
      printClosing(root, report, dryRun);
    }
    return printFailures(report);
  },
});
