import { basename, dirname, join } from 'node:path';
import { agents } from '../../agents/index.ts';
import { foreignRoot } from '../../agents/roots.ts';
import { finishingCommand } from '../../carry/engine.ts';
import { isUnfinished, readJournals } from '../../carry/journal.ts';
import { takeSnapshot } from '../../store/snapshot.ts';
import { realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';

export const command = defineCommand({
  usage: 'snapshot <dest>',
  summary: 'Make a consistent copy of a root that is in use',
  examples: [['snapshot ~/rehearsal --root ~/.agent-comms', 'Get a copy on which to try a carry']],
  options: (yargs) =>
    yargs
      .positional('dest', { type: 'string', demandOption: true, describe: 'A new or empty folder' })
      .option('json', jsonOption),
  async run({ dest, json }, context) {
    const { root } = context;
    const unfinished = readJournals(root, printWarning).find(isUnfinished);
    if (unfinished) {
      throw new Refusal(
        `A carry is unfinished in ${root.path}: ${unfinished.title}.`,
        finishingCommand(root, unfinished),
      );
    }
    const clients = agents.flatMap(({ client }) => client ?? []);
    const snapshot = await takeSnapshot(root, context.path(dest), {
      secret: clients
        .flatMap((client) => client.logins(root))
        .map((path) => join(realPath(dirname(path)), basename(path))),
      finish(copy) {
        for (const file of clients.flatMap((client) => client.removeKeys?.(copy) ?? []))
          printWarning(`The API key in ${join(root.path, file)} was left out.`);
        foreignRoot.mendSnapshot(root.path, copy);
      },
      warn: printWarning,
    });
    if (json) return printJson(snapshot);
    const copied = `${plural(snapshot.files, 'file')}, ${plural(snapshot.databases, 'database')} among them`;
    print(`Copied ${root.path} to ${snapshot.path}: ${copied}.`);
    return print('Use it with --root. It refuses to write outside itself until you publish it.');
  },
});
