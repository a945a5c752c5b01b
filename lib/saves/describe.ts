// Save points in words.
import type { Point } from './store.ts';

const MOST_SHOWN = 60;

const twoDigits = (number: number): string => String(number).padStart(2, '0');

/** In local time, with the date unless it is today's. */
export function describeTime(timeMs: number): string {
  const date = new Date(timeMs);
  const clock = `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
  if (date.toDateString() === new Date().toDateString()) return clock;
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())} ${clock}`;
}

/** A command's later lines may be a file's content, as in a here-document, so only its first is kept. */
export function shortCommand(command: string): string {
  const [line = '', ...more] = command.trim().split('\n');
  const start = Array.from(line).slice(0, MOST_SHOWN).join('');
  return start === line && more.length === 0 ? line : `${start}…`;
}

export function describeMoment({ moment, detail }: Pick<Point, 'moment' | 'detail'>): string {
  switch (moment) {
    case 'prompt':
      return 'at a prompt';
    case 'turn-end':
      return 'at the end of a turn';
    case 'command':
      return `before \`${detail}\``;
    case 'tool':
      return `before ${detail}`;
    case 'after':
      return `after \`${detail}\``;
    case 'restore':
      return 'before a restore';
  }
}

/** OpenCode's ids all start alike, so there the prefix does not count. */
export const shortSession = (session: string): string => /^(?:[a-z]+_)?.{0,8}/.exec(session)?.[0] ?? session;

/** As in "14:02, before `git reset --hard` (claude, session 0b6a1f52)". */
export function describePoint(point: Point): string {
  const whose = [point.agent ?? [], point.session ? `session ${shortSession(point.session)}` : []].flat();
  return `${describeTime(point.time)}, ${describeMoment(point)}${whose.length > 0 ? ` (${whose.join(', ')})` : ''}`;
}
