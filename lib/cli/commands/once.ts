import { runOnce } from '../../ledger/once.ts';
import { defineCommand, UsageError } from '../command.ts';
import { printError } from '../output.ts';

/** EX_TEMPFAIL in sysexits.h. */
const UNKNOWN_STATUS = 75;

export const command = defineCommand({
  usage: 'once <key>',
  summary: 'Run a command at most once for a key',
  examples: [
    ['once release-1.4.0 -- npm publish', 'Publish once, however often the script is run'],
    ['once -q "report-$(date +%F)" -- ./send-report', 'Send one report a day from cron'],
  ],
  options: (yargs) =>
    yargs
      .usage('$0 once <key> -- <command...>\n\nRun a command at most once for a key')
      .positional('key', {
        type: 'string',
        demandOption: true,
        describe: 'Names this run, in the whole root',
      })
      .option('quiet', { alias: 'q', type: 'boolean', describe: 'Say nothing when the key has finished' })
      .epilogue(
        `A finished key exits with the status that it recorded, an UNKNOWN one with ${UNKNOWN_STATUS}.`,
      ),
  async run({ key, quiet }, { root, cwd, rest: [program, ...args] }) {
    if (key === '') throw new UsageError('The key cannot be empty.');
    if (!program) throw new UsageError('Give the command after --, as in: once KEY -- npm publish');
    const stop = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());
    const result = await runOnce(root, { key, command: [program, ...args], cwd, signal: stop.signal });
    if (result.message && !(quiet && result.kind === 'skipped')) printError(result.message);
    return result.kind === 'unknown' ? UNKNOWN_STATUS : result.status;
  },
});
