// What `show` prints, piece by piece.
import wrapAnsi from 'wrap-ansi';
import { findCheckout } from '../checkout/checkout.ts';
import { branchOf } from '../checkout/project.ts';
import type { SessionCommit } from '../commits/of-session.ts';
import { type Entry, isoTime } from '../sessions/show/entries.ts';
import type { Overview } from '../sessions/show/overview.ts';
import {
  entryParts,
  localTime,
  type Look,
  MARKDOWN,
  oneLine,
  type Previous,
  slicesOf,
} from '../sessions/show/text.ts';
import { printable } from '../system/text.ts';
import { columns, styled } from './output.ts';

export interface Conversation {
  overview: Overview;
  commits: SessionCommit[];
  /** The turn with which `entries` start. */
  from: number;
  entries: Iterable<Entry>;
}

/** Folding goes by graphemes, and is slow. The terminal breaks a pasted log by itself. */
const LONGEST_FOLDED = 4000;

const terminalLook = (): Look => ({
  heading: (text) => styled('bold', styled('yellow', text)),
  label: (text) => styled('bold', styled(text.startsWith('User') ? 'yellow' : 'green', text)),
  code: (text) => styled('dim', text),
  aside: (text) => styled('dim', `(${text})`),
  prose: (text) =>
    text.replace(/^\S.*/gm, (line) =>
      line.length > columns() && line.length < LONGEST_FOLDED ? wrapAnsi(line, columns() - 2) : line,
    ),
  width: Math.max(20, columns() - 20),
});

function headOf({ overview, commits }: Conversation) {
  const { session, title, checkout, startedMs, turns, files } = overview;
  const { id, agent, transcript, branch, modifiedMs } = session;
  const found = findCheckout(checkout);
  return {
    id,
    agent,
    title: title ?? null,
    checkout,
    branch: branch ?? (found?.path === checkout ? branchOf(found) : undefined) ?? null,
    started: isoTime(startedMs),
    modified: isoTime(modifiedMs),
    transcript,
    turns,
    commits,
    files,
  };
}

export function* conversationText(conversation: Conversation): Generator<string> {
  const look = process.stdout.isTTY ? terminalLook() : MARKDOWN;
  const { id, agent, title, checkout, branch, started, modified, turns, commits, files } =
    headOf(conversation);
  const { from, overview } = conversation;
  const fields: Record<string, string[]> = {
    Session: [`${id} (${agent})`],
    Checkout: [checkout],
    Branch: branch === null ? [] : [overview.session.branch ?? `${branch} (now)`],
    Time: [[started, modified].flatMap((time) => (time ? localTime(time) : [])).join(' to ')],
    Turns: [from > 1 ? `${from} to ${turns}; the earlier ones are left out` : String(turns)],
    Commits: commits.map(({ commit, subject }) => `${commit.slice(0, 12)} ${subject}`),
    'Changed files': files,
  };
  yield `${look.heading(oneLine(title ?? 'A session', look.width), 1)}\n\n`;
  for (const [name, values] of Object.entries(fields)) {
    const gap = values.length > 1 ? '\n  - ' : ' ';
    if (values.length > 0) yield `- ${name}:${gap}${values.map(printable).join(gap)}\n`;
  }
  let previous: Previous;
  for (const entry of conversation.entries) {
    yield* entryParts(entry, previous, look);
    previous = { kind: entry.kind, subagent: entry.subagent };
  }
}

/** JSON leaves some control characters as they are, which a terminal would obey. */
const json = (value: unknown): string => printable(JSON.stringify(value));

/** A longer string is written in parts. */
const LONGEST_WHOLE = 65_536;

function* entryJson(entry: Entry, before: string): Generator<string> {
  let part = `${before}{`;
  for (const [index, [key, value]] of Object.entries(entry).entries()) {
    part += `${index > 0 ? ',' : ''}"${key}":`;
    if (typeof value === 'string' && value.length > LONGEST_WHOLE) {
      yield `${part}"`;
      for (const slice of slicesOf(value)) yield json(slice).slice(1, -1);
      part = '"';
    } else part += json(value);
  }
  yield `${part}}`;
}

/** One JSON value, with an entry on each line. */
export function* conversationJson(conversation: Conversation): Generator<string> {
  yield `${json(headOf(conversation)).slice(0, -1)},"entries":[`;
  let separator = '\n';
  for (const entry of conversation.entries) {
    yield* entryJson(entry, separator);
    separator = ',\n';
  }
  yield '\n]}\n';
}
