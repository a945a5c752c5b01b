import { installForUser } from '../../install/init.ts';
import { suggest } from '../../store/suggest.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';

export const command = defineCommand({
  usage: 'init',
  summary: 'Install the hooks and the launcher',
  examples: [['init', 'Install for this user, and in this repository']],
  options: (yargs) =>
    yargs
      .option('downgrade', { type: 'boolean', describe: 'Replace a newer installed version' })
      .option('json', jsonOption),
  run({ downgrade = false, json }, { root }) {
    const steps = installForUser(root, downgrade);
    if (json) return printJson({ changed: steps.some(({ changed }) => changed), steps });
    for (const { what, path, changed } of steps) print(`${changed ? 'Installed' : 'Kept'} ${what}: ${path}`);
    print(`Next: ${suggest(root, 'status')}`);
  },
});
