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

const indented = (text: string, prefix: string): string => prefix + text.replaceAll('\n', `\n${prefix}`);

const OUTCOMES = { succeeded: '', exited: 'exit status not 0', failed: 'failed', none: 'no result' };

function callText(entry: Extract<Entry, { tool: string }>, look: Look): string {
  const { kind, tool, text, status, output } = entry;
  const [line, outcome] = [oneLine(text, look.width), OUTCOMES[status ?? 'none']];
  const words = [
    kind === 'command' ? look.code(`$ ${line}`) : `${printable(tool)} ${line && look.code(line)}`.trim(),
    ...(outcome ? [look.aside(outcome)] : []),
  ];
  const blocks =
    output === undefined ? [] : [line.endsWith('…') ? text : '', output].filter((block) => block.trim());
  return [
    `- ${words.join(' ')}`,
    ...blocks.map((block) => `${indented(harmless(block).trimEnd(), '      ')}\n`),
  ].join('\n\n');
}

function bodyOf(entry: Entry, look: Look): string {
  const said = (label: string, text: string): string =>
    `${look.label(entry.rewound ? `${label} (rewound)` : label)}\n\n${look.prose(harmless(text).trim())}`;
  switch (entry.kind) {
    case 'prompt': {
      if (entry.subagent) return said('Task', entry.text);
      const time = entry.time ? `, ${localTime(entry.time)}` : '';
      const heading = `Turn ${entry.turn}${time}${entry.rewound ? ' (rewound)' : ''}`;
      return `${look.heading(heading, 2)}\n\n${said('User', entry.text)}`;
    }
    case 'answer':
      return said(entry.subagent ? 'Subagent' : 'Agent', entry.text);
    case 'local':
      return `- The user ran ${look.code(oneLine(entry.text, look.width))}`;
    case 'compaction':
      return look.aside('The conversation was compacted here.');
    case 'subagent': {
      const facts = look.aside(`${printable(entry.id)}, ${plural(entry.calls, 'call')}`);
      const answer = entry.answer === null ? '' : `\n  Answer: ${oneLine(entry.answer, look.width)}`;
      return `- Subagent ${facts}: ${oneLine(entry.task ?? '', look.width)}${answer}`;
    }
    case 'command':
    case 'edit':
    case 'tool':
      return callText(entry, look);
  }
}

const isItem = (entry: Entry | undefined): boolean =>
  entry !== undefined && !['prompt', 'answer', 'compaction'].includes(entry.kind);

/** With a blank line before it, unless it goes on with a list. */
export function entryText(entry: Entry, previous: Entry | undefined, look: Look): string {
  const body = bodyOf(entry, look);
  const isJoined = isItem(entry) && isItem(previous) && entry.subagent === previous?.subagent;
  return `${isJoined ? '' : '\n'}${entry.subagent ? indented(body, '> ') : body}\n`;
}
