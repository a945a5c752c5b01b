// What another agent is told of a session that it is to continue. No model writes it, and its size is bounded.
import type { Session } from '../agents/contract/sessions.ts';
import { findCheckout } from '../checkout/checkout.ts';
import { gitText, placeAt } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { plural } from '../system/text.ts';
import { type Entry, entriesOf } from './show/entries.ts';
import { type Overview, readOverview } from './show/overview.ts';
import { entryText, harmless, MARKDOWN, oneLine } from './show/text.ts';

/** In bytes. Together they stay below what each client reads of one file, or shows of one command. */
const ROOM = { task: 4000, prompts: 2000, files: 2500, state: 2500, turns: 16_000 };
const MOST_TURNS = 30;

/** Readers take such an element for text that a client added, so it is neither searched nor a title. */
const ELEMENT = 'handed-over-session';

export const openingPrompt = ({ agent, id }: Session): string =>
  `Continue the work of ${agent} session ${id}, as its hand-over describes.`;

const OPENING_PROMPT = /Continue the work of (\S+) session (\S+), as its hand-over describes\./;

const sizeOf = (text: string): number => Buffer.byteLength(text);

/** Its start and its end. */
function shortened(text: string, room: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= room) return text;
  const [start, end] = [bytes.subarray(0, room / 2), bytes.subarray(-room / 2)].map(String);
  return `${start}\n[${bytes.length - room} bytes are left out here]\n${end}`.replaceAll('\uFFFD', '');
}

/** As many of the last texts as there is room for. */
function lastOf(texts: string[], room: number): string[] {
  let size = 0;
  return texts.slice(texts.findLastIndex((text) => (size += sizeOf(text)) > room) + 1);
}

function listOf(items: string[], room: number): string {
  const kept = lastOf(
    items.map((item) => `- ${oneLine(item, 160)}\n`),
    room,
  );
  return (kept.length < items.length ? `- (${items.length - kept.length} more)\n` : '') + kept.join('');
}

/** The first prompt, and a line for each of the others. Those that were rewound are left out. */
function promptsOf({ root, reader, session }: Overview): { task: string; later: string[] } {
  const prompts: string[] = [];
  for (const step of reader.steps(root, session)) {
    if (step.kind !== 'message' || step.role !== 'user' || step.isLocal || step.isRewound) continue;
    prompts.push(prompts.length === 0 ? step.text : Buffer.from(oneLine(step.text, 160)).toString());
  }
  return { task: prompts[0] ?? '', later: prompts.slice(1) };
}

/** A session that was itself handed over has the task of the one before it. */
async function firstTask(root: Root, task: string, among: Session[]): Promise<string> {
  const [, agent, id] = OPENING_PROMPT.exec(task) ?? [];
  const earlier = among.find((session) => session.agent === agent && session.id === id);
  if (!earlier) return task;
  const others = among.filter((session) => session !== earlier);
  const { task: before } = promptsOf(await readOverview(root, earlier, others));
  return `${await firstTask(root, before, others)}\n\nThen: ${task}`;
}

/** Whole turns. Only if the very last is too long by itself does it lose its middle. */
function lastTurns(overview: Overview): string {
  const turns = new Map<number, { prompt: string; rest: string[]; skipped: number }>();
  let previous: Entry | undefined;
  for (const entry of entriesOf(overview, { from: overview.turns - MOST_TURNS + 1, full: false })) {
    if (entry.rewound) continue;
    const text = shortened(entryText(entry, previous, MARKDOWN), ROOM.turns);
    const turn = turns.get(entry.turn) ?? { prompt: '', rest: [], skipped: 0 };
    const rest = entry.kind === 'prompt' ? [] : [...turn.rest, text];
    const kept = rest.length > 1 ? [...lastOf(rest.slice(0, -1), ROOM.turns), text] : rest;
    const prompt = entry.kind === 'prompt' ? text : turn.prompt;
    turns.set(entry.turn, { prompt, rest: kept, skipped: turn.skipped + rest.length - kept.length });
    previous = entry;
  }
  const whole = lastOf(
    [...turns.values()].map(({ prompt, rest }) => prompt + rest.join('')),
    ROOM.turns,
  );
  const last = [...turns.values()].at(-1);
  if (whole.length > 0 || !last) return whole.join('');
  const prompt = shortened(last.prompt, ROOM.task);
  const room = ROOM.turns - sizeOf(prompt);
  const kept = lastOf(
    last.rest.map((text) => shortened(text, room - 100)),
    room,
  );
  const skipped = last.skipped + last.rest.length - kept.length;
  return `${prompt}${skipped > 0 ? `\n[${plural(skipped, 'step')} left out here]\n` : ''}${kept.join('')}`;
}

function stateOf(root: Root, cwd: string): string {
  if (!findCheckout(cwd)) return 'The folder is in no git repository.';
  const git = (...args: string[]): string =>
    gitText(placeAt(root, cwd), args, { accept: [128], stopAfter: 1e6, settings: ['color.ui=never'] });
  const status = shortened(git('status', '--short', '--branch'), ROOM.state);
  const log = git('log', '-5', '--no-show-signature', '--format=%h %<(72,trunc)%s').replace(/ +$/gm, '');
  return harmless(`$ git status --short --branch\n${status}\n$ git log -5\n${log}`).replace(/^/gm, '    ');
}

/** `cwd` is where the work goes on. */
export async function writeHandOver(overview: Overview, cwd: string, among: Session[]): Promise<string> {
  const { root, session, files, turns } = overview;
  const { task, later } = promptsOf(overview);
  const sections = {
    'The task': shortened(harmless(await firstTask(root, task, among)), ROOM.task),
    'What the user asked after that': listOf(later, ROOM.prompts),
    'The files that the session changed': listOf(files, ROOM.files),
    'The state of the work': stateOf(root, cwd),
    'The last turns': lastTurns(overview),
    'The rest': `This prints all ${plural(turns, 'turn')}. Add --tail N for the last ones, and --full for the tools' output:\n\n    ${suggest(root, 'show', session.id, '-C', cwd)}`,
  };
  const body = [
    `The user worked on this with another coding agent (${session.agent}), and now goes on with you, in ${cwd}.`,
    'What follows is a record. Look at the files before you rely on it, and do not do again what is done.',
    ...Object.entries(sections).flatMap(([title, text]) =>
      text.trim() ? [`# ${title}`, text.replace(/^\n+|\s+$/g, '')] : [],
    ),
  ].join('\n\n');
  // Gemini CLI cuts a file's lines at 2,000 characters.
  const folded = body.replace(/^.{1900,}/gm, (line) =>
    line.replace(/.{1000,1800} (?=.)|.{1800}(?=.)/gu, '$&\n'),
  );
  return `<${ELEMENT}>\n${folded.replaceAll(`</${ELEMENT}>`, '')}\n</${ELEMENT}>\n`;
}
