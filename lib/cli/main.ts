import yargs from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { describeError, errorCode } from '../system/refusal.ts';
import { type Command, examplesText, UsageError } from './command.ts';
import { COMMANDS, withGroupHeadings } from './groups.ts';
import { printError } from './output.ts';

const given = process.argv.slice(2);
// After `--`, the flag would be a word of the user's command, and that would run.
const words =
  given[0] === 'help' && given.length > 1 ? [...given.slice(1, 2), '--help', ...given.slice(2)] : given;

const parser = yargs(words)
  .scriptName('rootbound')
  .usage('$0 <command>\n\nKeeps a coding agent bound to the checkout it works in.')
  .parserConfiguration({
    'populate--': true,
    'parse-positional-numbers': false,
    'dot-notation': false,
    'greedy-arrays': false,
  })
  .option('C', { type: 'string', requiresArg: true, describe: 'Act as if started in this folder' })
  .option('root', { type: 'string', requiresArg: true, describe: 'The folder with transcripts and state' })
  .check(({ C, root }) => (Array.isArray(C) || Array.isArray(root) ? 'Give -C and --root only once.' : true))
  .demandCommand(1, 'Name a command.')
  .recommendCommands()
  .updateStrings({ 'Did you mean %s?': 'There is no such command. Did you mean %s?' })
  .strict()
  .version(manifest.version)
  .alias('h', 'help')
  .detectLocale(false)
  .wrap(Math.min(80, process.stdout.columns || 80))
  .exitProcess(false)
  .fail((message: string | null, error: unknown) => {
    throw message ? new UsageError(message) : error;
  });

// Only the command that was typed is loaded. Help, completion and a misspelling need them all.
const typed = COMMANDS.filter((name) => name === words[0]);
for (const name of typed.length > 0 ? typed : COMMANDS) {
  const { command } = (await import(`./commands/${name}.ts`)) as { command: Command };
  command(parser);
}
parser.completion('completion', 'Print a completion script for bash or zsh');
if (typed.length === 0) {
  parser.epilogue(
    examplesText([
      ['init', 'Install the hooks'],
      ['mv --help', 'Read about one command'],
    ]),
  );
}

// A reader such as `head` may stop early.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') throw error;
});

try {
  if (['--help', '-h', 'help'].includes(words.join(' ')))
    console.log(withGroupHeadings(await parser.getHelp()));
  else await parser.parseAsync();
} catch (error) {
  const isUsage = error instanceof UsageError;
  const help = isUsage ? `\nSee: rootbound ${[...typed, '--help'].join(' ')}` : '';
  printError(describeError(error) + help);
  process.exitCode = isUsage ? 2 : 1;
}
