import { findTarget } from '../../commits/target.ts';
import { explain, type ExplainedSession } from '../../commits/why.ts';
import { cleaningClients, describeCleanup, keepCommand, keepsSessions } from '../../sessions/cleanup.ts';
import { describeUnreadDatabases } from '../../sessions/databases.ts';
import type { Root } from '../../store/root.ts';
import { printable } from '../../system/text.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { columns, fold, print, printJson, printWarning } from '../output.ts';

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

function describeEvidence({ knownBy, transcript, tie }: ExplainedSession): string {
  if (tie) return 'matching content, in a tie with a session in another checkout';
  if (knownBy.includes('content'))
    return knownBy.includes('link') ? 'matching content, and a link' : 'matching content';
  return transcript === null ? 'a link' : 'a link alone, so this is the last prompt before the commit';
}

async function describeLoss(root: Root, { agent }: ExplainedSession): Promise<string[]> {
  const clients = (await cleaningClients(root)).filter((client) => client.agent === (agent ?? client.agent));
  const notFound = `not found for the root ${root.path}`;
  if (clients.length === 0) return [`${notFound}: deleted, or on another machine`];
  const cleaning = clients.filter(({ period }) => !keepsSessions(period));
  return [
    `${notFound}: probably cleaned up, or on another machine`,
    ...cleaning.map(({ cleanup, period }) => `${describeCleanup(cleanup, period)}.`),
    cleaning.length > 0
      ? `To prevent that: ${keepCommand(root)}`
      : 'Your settings now keep sessions, as --keep-sessions asks.',
  ];
}

async function printSession(root: Root, session: ExplainedSession): Promise<void> {
  const { id, agent, prompts, transcript, show, resume } = session;
  print('');
  printField('session', [agent ? `${id} (${agent})` : id]);
  printField('known by', [describeEvidence(session)]);
  for (const prompt of prompts) printField('prompt', promptLines(prompt));
  printField('transcript', transcript === null ? await describeLoss(root, session) : [transcript]);
  if (show) printField('show', [show]);
  if (resume) printField('resume', [resume]);
}

export const command = defineCommand({
  usage: 'why <target>',
  summary: 'Show the prompt behind a line or a commit',
  examples: [
    ['why src/app.ts:42', 'The session and the prompt that wrote a line'],
    ['why HEAD', "The prompts behind the last commit's changes"],
  ],
  options: (yargs) =>
    yargs
      .positional('target', { type: 'string', demandOption: true, describe: 'A commit, or FILE:LINE' })
      .option('json', jsonOption),
  async run({ target: typed, json }, context) {
    const { root, cwd } = context;
    const target = findTarget(root, cwd, typed, (path) => context.path(path));
    const explanation = await explain(root, target, printWarning);
    for (const text of describeUnreadDatabases(root)) printWarning(text);
    const { commit, subject, sessions } = explanation;
    if (json) return printJson(explanation);
    printField('commit', [commit === null ? 'not committed yet' : `${commit.slice(0, 12)} ${subject}`]);
    if (sessions.length === 0) print("No session is linked to it, and no session's edit matches it.");
    for (const session of sessions) await printSession(root, session);
  },
});
