import { findTarget } from '../../commits/target.ts';
import { explainCommit, type ExplainedSession } from '../../commits/why.ts';
import { printable } from '../../system/text.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { columns, fold, print, printJson } from '../output.ts';

const LABEL_WIDTH = 12;
const PROMPT_LINES = 12;

const printField = (label: string, lines: string[]): void =>
  void process.stdout.write(
    `${label.padEnd(LABEL_WIDTH)}${lines.map(printable).join(`\n${' '.repeat(LABEL_WIDTH)}`)}\n`,
  );

function promptLines(prompt: string): string[] {
  const width = columns() - LABEL_WIDTH;
  const start = prompt
    .trim()
    .slice(0, 2 * PROMPT_LINES * width)
    .replace(/\r/g, '')
    .replace(/\t/g, '  ');
  const lines = fold(start, width).split('\n');
  return lines.length > PROMPT_LINES
    ? [...lines.slice(0, PROMPT_LINES), '... (--json has all of it)']
    : lines;
}

function printSession({ id, agent, prompts, transcript, resume }: ExplainedSession, root: string): void {
  print('');
  printField('session', [agent ? `${id} (${agent})` : id]);
  for (const prompt of prompts) printField('prompt', promptLines(prompt));
  printField('transcript', [transcript ?? `not found for the root ${root}: deleted, or on another machine`]);
  if (resume) printField('resume', [resume]);
}

export const command = defineCommand({
  usage: 'why <target>',
  summary: 'Show the session behind a commit or a line',
  examples: [
    ['why HEAD', 'The session and the prompt behind the last commit'],
    ['why src/app.ts:42', 'The same for the commit that last changed a line'],
  ],
  options: (yargs) =>
    yargs
      .positional('target', { type: 'string', demandOption: true, describe: 'A commit, or FILE:LINE' })
      .option('json', jsonOption),
  async run({ target, json }, context) {
    const { root, cwd } = context;
    const explanation = await explainCommit(
      root,
      findTarget(root, cwd, target, (typed) => context.path(typed)),
    );
    const { commit, subject, sessions } = explanation;
    if (json) return printJson(explanation);
    printField('commit', [`${commit.slice(0, 12)} ${subject}`]);
    if (sessions.length === 0) print('No session is linked to it.');
    for (const session of sessions) printSession(session, root.path);
  },
});
