import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Session } from '../../agents/contract/sessions.ts';
import { findProject } from '../../checkout/project.ts';
import { commitsOf } from '../../commits/of-session.ts';
import { projectSessionsAndSubagents } from '../../sessions/find.ts';
import { describeUnreadable, turnWith } from '../../sessions/search.ts';
import { entriesOf } from '../../sessions/show/entries.ts';
import { type Overview, readOverview } from '../../sessions/show/overview.ts';
import type { Root } from '../../store/root.ts';
import { collectWith } from '../../system/garbage.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { oneSession } from '../choosing.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { conversationJson, conversationText } from '../conversation-output.ts';
import { printWarning } from '../output.ts';
import { printPaged, printStream } from '../pager.ts';
import { countOption, parseWords, sessionWords } from '../search-options.ts';

/** Little of a transcript is held at a time, but by default V8 lets the garbage grow to 100 MB. */
function collectSoon(): void {
  setFlagsFromString(
    '--semi-space-growth-factor=1 --optimize-for-size --heap-growing-percent=10 --expose-gc',
  );
  collectWith(runInNewContext('gc') as () => void);
}

const relativesOf = (root: Root, session: Session, cwd: string): Session[] =>
  projectSessionsAndSubagents(root, findProject(session.cwd ?? cwd));

function firstTurn(
  overview: Overview,
  { tail, from, at }: { tail?: number; from?: number; at?: string[] },
): number {
  const { root, reader, session, turns } = overview;
  if (from !== undefined && from > turns)
    throw new Refusal(`Session ${session.id} has only ${plural(turns, 'turn')}.`);
  if (at === undefined) return from ?? Math.max(1, turns - (tail ?? turns) + 1);
  const turn = turnWith(reader.messages(root, session), parseWords(at));
  if (turn === undefined)
    throw new Refusal(`None of these words was said in session ${session.id}: ${at.join(', ')}.`);
  return turn;
}

export const command = defineCommand({
  usage: 'show [words..]',
  summary: 'Read a conversation',
  examples: [
    ['show 3f2a91c0', 'Read the session whose id starts so'],
    ['show retry upload --tail 3', 'The last three turns of the one with both words'],
    ['show 3f2a91c0 --full > talk.md', "Save it as Markdown, with the tools' output"],
  ],
  options: (yargs) =>
    yargs
      .positional('words', sessionWords)
      .options({
        tail: countOption('--tail', 'Only this many turns, the last'),
        from: countOption('--from', 'Start at the turn with this number'),
        at: {
          type: 'string',
          array: true,
          requiresArg: true,
          describe: 'Start at the turn with these words',
        },
        full: { type: 'boolean', describe: "With tools' output, and subagents unfolded" },
        agent: agentOption,
        json: jsonOption,
      })
      .conflicts({ tail: ['from', 'at'], from: 'at' }),
  async run({ words = [], agent, full = false, json, ...place }, { root, cwd, rest }) {
    const session = await oneSession(root, {
      cwd,
      words: parseWords([...words, ...rest]),
      agentNames: agent,
      toRead: true,
    });
    collectSoon();
    const overview = await readOverview(root, session, relativesOf(root, session, cwd));
    const [from, unreadable] = [firstTurn(overview, place), new Set<string>()];
    const entries = entriesOf(overview, { from, full, onUnreadable: (line) => unreadable.add(line) });
    const conversation = { overview, commits: commitsOf(overview), from, entries };
    await (json ? printStream(conversationJson(conversation)) : printPaged(conversationText(conversation)));
    if (unreadable.size > 0) printWarning(describeUnreadable([[session, unreadable.size]]));
  },
});
