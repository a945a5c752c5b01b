// Entries as text: Markdown, or the same layout with colours in place of its marks.
import { stripVTControlCharacters } from 'node:util';
import { plural, printable } from '../../system/text.ts';
import type { Entry } from './entries.ts';

export interface Look {
  heading(text: string, level: number): string;
  label(text: string): string;
  code(text: string): string;
  aside(text: string): string;
  prose(text: string): string;
  /** The most characters of a call that its one line has. */
  width: number;
}

export const MARKDOWN: Look = {
  heading: (text, level) => `${'#'.repeat(level)} ${text}`,
  label: (text) => `**${text}**`,
  code(text) {
    const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
    const [fence, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
    return fence + space + text + space + fence;
  },
  aside: (text) => `(${text})`,
  prose: (text) => text,
  width: 200,
};

/** Text from a transcript, without its escape codes, and with other control characters written out. */
export const harmless = (text: string): string =>
  stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/[^\n\t -~]+/g, printable);

export function oneLine(text: string, width: number): string {
  const whole = text.trim();
  const [first = ''] = whole.slice(0, width).split('\n');
  return harmless(first) + (first.length < whole.length ? ' …' : '');
}

export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

const SLICE = 16_384;

/** A long text in parts, so that no whole copy is made of it. A part ends with a line if it can, and never in a character. */
export function* slicesOf(text: string): Generator<string> {
  for (let start = 0, slice = ''; start < text.length; start += slice.length) {
    slice = text.slice(start, start + SLICE);
    if (start + SLICE < text.length)
      slice = slice.slice(0, slice.lastIndexOf('\n') + 1) || slice.replace(/[\r\ud800-\udbff]$/, '');
    yield slice;
  }
}

/** Without the blanks at its end, which escape codes may hide. */
function* harmlessSlices(text: string, dress: (slice: string) => string): Generator<string> {
  const slices = [...slicesOf(text.trimEnd())];
  for (const [index, slice] of slices.entries())
    yield dress(index === slices.length - 1 ? harmless(slice).trimEnd() : harmless(slice));
}

const OUTPUT_INDENT = '      ';

const OUTCOMES = { succeeded: '', exited: 'exit status not 0', failed: 'failed', none: 'no result' };

function* callText(entry: Extract<Entry, { tool: string }>, look: Look): Generator<string> {
  const { kind, tool, text, status, output } = entry;
  const [line, outcome] = [oneLine(text, look.width), OUTCOMES[status ?? 'none']];
  const words = [
    kind === 'command' ? look.code(`$ ${line}`) : `${printable(tool)} ${line && look.code(line)}`.trim(),
    ...(outcome ? [look.aside(outcome)] : []),
  ];
  const blocks =
    output === undefined ? [] : [line.endsWith('…') ? text : '', output].filter((block) => block.trim());
  yield `- ${words.join(' ')}`;
  for (const block of blocks) {
    yield `\n\n${OUTPUT_INDENT}`;
    yield* harmlessSlices(block, (slice) => slice.replaceAll('\n', `\n${OUTPUT_INDENT}`));
    yield '\n';
  }
}

function bodyOf(entry: Entry, look: Look): Iterable<string> {
  function* said(label: string, text: string, heading = ''): Generator<string> {
    yield `${heading}${look.label(entry.rewound ? `${label} (rewound)` : label)}\n\n`;
    yield* harmlessSlices(text.trimStart(), (slice) => look.prose(slice));
  }
  switch (entry.kind) {
    case 'prompt': {
      if (entry.subagent) return said('Task', entry.text);
      const time = entry.time ? `, ${localTime(entry.time)}` : '';
      const heading = `Turn ${entry.turn}${time}${entry.rewound ? ' (rewound)' : ''}`;
      return said('User', entry.text, `${look.heading(heading, 2)}\n\n`);
    }
    case 'answer':
      return said(entry.subagent ? 'Subagent' : 'Agent', entry.text);
    case 'local':
      return [`- The user ran ${look.code(oneLine(entry.text, look.width))}`];
    case 'compaction':
      return [look.aside('The conversation was compacted here.')];
    case 'subagent': {
      const facts = look.aside(`${printable(entry.id)}, ${plural(entry.calls, 'call')}`);
      const answer = entry.answer === null ? '' : `\n  Answer: ${oneLine(entry.answer, look.width)}`;
      return [`- Subagent ${facts}: ${oneLine(entry.task ?? '', look.width)}${answer}`];
    }
    case 'command':
    case 'edit':
    case 'tool':
      return callText(entry, look);
  }
}

/** All that matters of the entry before another. */
export type Previous = { kind: Entry['kind']; subagent?: string | undefined } | undefined;

const isItem = (entry: Previous): boolean =>
  entry !== undefined && !['prompt', 'answer', 'compaction'].includes(entry.kind);

/** With a blank line before it, unless it goes on with a list. Only a long entry has several parts. */
export function* entryParts(entry: Entry, previous: Previous, look: Look): Generator<string> {
  const isJoined = isItem(entry) && isItem(previous) && entry.subagent === previous?.subagent;
  const quote = entry.subagent ? '> ' : '';
  let part = (isJoined ? '' : '\n') + quote;
  for (const text of bodyOf(entry, look)) {
    part += quote ? text.replaceAll('\n', `\n${quote}`) : text;
    if (part.length < SLICE) continue;
    yield part;
    part = '';
  }
  yield `${part}\n`;
}

export const entryText = (entry: Entry, previous: Previous, look: Look): string =>
  [...entryParts(entry, previous, look)].join('');
