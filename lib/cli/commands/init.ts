import { init } from '../../install/init.ts';
import { suggest } from '../../store/suggest.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print } from '../output.ts';
import { printSteps } from '../steps.ts';

export const command = defineCommand({
  usage: 'init',
  summary: "Install the hooks: the user's, and this repository's",
  examples: [
    ['init', 'Install, upgrade or repair'],
    ['init --shared', 'Also give the git hooks to a team that uses husky'],
  ],
  options: (yargs) =>
    yargs
      .option('shared', { type: 'boolean', describe: 'Also write the tracked .husky files' })
      .option('downgrade', { type: 'boolean', describe: 'Replace a newer installed version' })
      .option('json', jsonOption),
  async run({ shared = false, downgrade = false, json }, { root, cwd }) {
    const status = printSteps(await init(root, { cwd, shared, downgrade }), 'installed', json);
    if (!json && status === 0) print(`Next: ${suggest(root, 'status')}`);
    return status;
  },
});
