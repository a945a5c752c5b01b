import ms, { type StringValue } from 'ms';
import { UsageError } from './command.ts';

/** The positional by which `show` and `resume` are given a session. */
export const sessionWords = {
  type: 'string',
  array: true,
  describe: 'An id, its start, or words that were said',
} as const;

export function parseWords(typed: string[]): string[] {
  const words = typed.map((word) => word.trim());
  if (words.includes('')) throw new UsageError('A word to search for cannot be empty.');
  // A line break parts words, because a match is shown as one line.
  return words.flatMap((word) => word.split(/\s*\n\s*/));
}

function dateIn(typed: string): number {
  const [, day, time = 'T00:00'] = /^(\d{4}-\d\d-\d\d)([T ].+)?$/.exec(typed) ?? [];
  // Date.parse takes 30 February for a day in March.
  const isDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  return isDay ? Date.parse(day + time) : Number.NaN;
}

/** A bare number would be read as milliseconds. */
const ageIn = (typed: string): number =>
  /^[\d.]{1,20} ?[a-z]{1,20}$/i.test(typed) ? Date.now() - ms(typed as StringValue) : Number.NaN;

function parseSince(typed: unknown): number {
  const time = typeof typed === 'string' ? dateIn(typed) || ageIn(typed) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new UsageError(
    `--since takes one age, such as 12h or 7d, or a date, such as 2026-03-01, not "${String(typed)}".`,
  );
}

export const countOption = (flag: string, describe: string) =>
  ({
    type: 'string',
    requiresArg: true,
    describe,
    coerce(typed: unknown): number {
      if (typeof typed === 'string' && /^[1-9]\d*$/.test(typed)) return Number(typed);
      throw new UsageError(`${flag} takes one whole number from 1 up, not "${String(typed)}".`);
    },
  }) as const;

const oneValue =
  (problem: string) =>
  (typed: unknown): string => {
    if (typeof typed === 'string' && typed !== '') return typed;
    throw new UsageError(problem);
  };

export const searchOptions = {
  since: {
    type: 'string',
    requiresArg: true,
    coerce: parseSince,
    describe: 'Only those used since: 7d, 2026-03-01',
  },
  branch: {
    type: 'string',
    requiresArg: true,
    coerce: oneValue('--branch takes the name of one branch.'),
    describe: 'Only those on this branch',
  },
  file: {
    type: 'string',
    requiresArg: true,
    coerce: oneValue('--file takes the path of one file.'),
    describe: 'Only those that changed this file',
  },
  limit: countOption('--limit', 'Only this many, the newest'),
} as const;
