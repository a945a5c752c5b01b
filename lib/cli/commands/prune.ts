import ms, { type StringValue } from 'ms';
import { plural } from '../../system/text.ts';
import { pruneAll } from '../../upkeep/prune.ts';
import type { Pruned } from '../../upkeep/types.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printError, printJson, printWarning } from '../output.ts';

function parseAge(typed: unknown): number {
  // A bare number would be read as milliseconds, and drop everything.
  const hasUnit = typeof typed === 'string' && /^(0|[\d.]+ *[a-z]+)$/i.test(typed) && typed.length < 100;
  const age = hasUnit ? (ms(typed as StringValue) as number | undefined) : undefined;
  if (age !== undefined) return age;
  throw new UsageError(`--older-than takes one age with a unit, such as 12h or 7d, not "${String(typed)}".`);
}

function describe({ what, count, carried }: Pruned, dryRun: boolean): string {
  if (carried) return `${dryRun ? 'Would carry' : 'Carried'} home ${plural(count, what)}.`;
  return `${dryRun ? 'Would drop' : 'Dropped'} ${plural(count, what)}.`;
}

export const command = defineCommand({
  usage: 'prune',
  summary: 'Drop stale records',
  examples: [
    ['prune', 'Drop what is past its usual age; quiet if there is nothing'],
    ['prune --older-than 2d --dry-run', 'Count what has not been used for two days'],
  ],
  options: (yargs) =>
    yargs
      .option('older-than', { type: 'string', requiresArg: true, describe: 'An age, such as 12h or 7d' })
      .option('dry-run', { type: 'boolean', describe: 'Only count' })
      .option('json', jsonOption),
  async run({ olderThan, dryRun = false, json }, { root }) {
    const olderThanMs = olderThan === undefined ? undefined : parseAge(olderThan);
    const { pruned, failures } = await pruneAll({ root, dryRun, olderThanMs, warn: printWarning });
    if (json) printJson({ dryRun, pruned, failures });
    else for (const done of pruned) print(describe(done, dryRun));
    for (const failure of failures) printError(failure);
    return failures.length > 0 ? 1 : 0;
  },
});
