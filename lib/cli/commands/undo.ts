import { undoCarry } from '../../carry/undo.ts';

import { dryRunOption, concludeCarry, retiredOption, verboseOption } from '../carrying.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { withProgress } from '../progress.ts';

export const command = defineCommand({
  usage: 'undo',
  summary: "Reverse this project's last carry",
  examples: [['undo -C shop', 'Take back `rootbound mv app shop`']],
  options: (yargs) =>
    yargs.options({
      'dry-run': dryRunOption,
      retired: retiredOption,
      verbose: verboseOption,
      json: jsonOption,
    }),
  async run({ dryRun, retired, verbose, json }, { root, cwd }) {
    const outcome = await withProgress((reporter) =>
      undoCarry({ root, cwd, retired, apply: !dryRun, ...reporter }),
    );
    const changes = outcome.changes.toReversed().map((change) => `undo: ${change}`);
    const words = ['undo', ...(retired ? ['--retired'] : []), '-C', cwd];
    await concludeCarry(root, { ...outcome, title: `Undo: ${outcome.title}`, changes }, json, words, verbose);
  },
});
