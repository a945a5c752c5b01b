import { relative } from 'node:path';
import cliTruncate from 'cli-truncate';
import ms from 'ms';
import type { Session } from '../agents/contract/sessions.ts';
import { contains } from '../paths/containment.ts';
import type { FoundSession, MatchingLine } from '../sessions/search.ts';
import { printable } from '../system/text.ts';
import { columns } from './output.ts';
import { type Column, printTable } from './table.ts';

export interface SessionTable {
  rows: (FoundSession & { live?: boolean })[];
  /** All those among which `resume` will have to tell an id. */
  among: Session[];
  home: string | undefined;
  project: string | undefined;
}

const LAYOUT: Column[] = [
  { title: 'ID' },
  { title: 'AGENT' },
  { title: 'AGE' },
  { title: 'CHECKOUT', cut: 'start' },
  { title: 'BRANCH', cut: 'end' },
  { title: 'TITLE', cut: 'end' },
];

/** The shortest start of each id that `resume` can tell from the others, but no fewer than 8 characters. */
function shortIds(sessions: Session[]): Map<string, string> {
  const ids = [...new Set(sessions.map(({ id }) => id))].sort();
  return new Map(
    ids.map((id, index) => {
      let length = 8;
      while (
        length < id.length &&
        [ids[index - 1], ids[index + 1]].some((other) => other?.startsWith(id.slice(0, length)))
      )
        length++;
      return [id, id.slice(0, length)];
    }),
  );
}

/** On a terminal a long line starts shortly before the match, which would else be cut off. */
function describeMatch({ role, text, at }: MatchingLine): string {
  const start = process.stdout.isTTY && at > columns() / 2 ? at - 16 : 0;
  return `${role}: ${start > 0 ? '…' : ''}${text.slice(start).replace(/\s+/g, ' ')}`;
}

function cellsOf({ rows, among, home = '/', project }: SessionTable): string[][] {
  const ids = shortIds(among);
  function place(cwd: string): string {
    if (project !== undefined && contains(project, cwd)) return relative(project, cwd) || '.';
    return home !== '/' && contains(home, cwd) ? `~/${relative(home, cwd)}` : cwd;
  }
  return rows.map(({ id, agent, live, modifiedMs, cwd, branch = '', title = '', match }) => [
    ids.get(id) ?? id,
    agent,
    live ? 'live' : ms(Math.max(1000, Date.now() - modifiedMs)),
    cwd === undefined ? '' : place(cwd),
    branch,
    title,
    ...(match ? [describeMatch(match)] : []),
  ]);
}

export const printSessions = (table: SessionTable): void =>
  printTable(
    table.rows.some(({ match }) => match) ? [...LAYOUT, { title: 'MATCH', below: true }] : LAYOUT,
    cellsOf(table),
  );

/** For a list to pick from, which shows the hint of the row that the cursor is on. */
export function choiceLabels(table: SessionTable): { label: string; hint: string | undefined }[] {
  const fit = (text: string): string => cliTruncate(printable(text), columns() - 10);
  return cellsOf(table).map((cells) => {
    const [match] = cells.splice(LAYOUT.length);
    return { label: fit(cells.filter(Boolean).join('  ')), hint: match && fit(match) };
  });
}
