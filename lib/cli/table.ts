import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import { printable } from '../system/text.ts';
import { columns, styled } from './output.ts';

export interface Column {
  title: string;
  /** Which end to cut when the table is too wide. Without it the column is always whole. */
  cut?: 'start' | 'end';
  /** For the last column: on a terminal it gets a line of its own under each row. */
  below?: boolean;
}

const GAP = '  ';
const NARROWEST = 8;

// Measuring by graphemes takes fifty times as long, which shows over thousands of rows.
const isPlain = (text: string): boolean => /^[ -~\u00A0-\u00AC\u00AF-\u024F]*$/.test(text);

const widthOf = (text: string): number => (isPlain(text) ? text.length : stringWidth(text));

function narrowToTerminal(layout: Column[], widths: number[]): void {
  const room = columns() - GAP.length * (layout.length - 1);
  for (let excess = widths.reduce((sum, width) => sum + width) - room; excess > 0; excess--) {
    const cuttable = widths.map((width, index) => (layout[index]?.cut ? width : 0));
    const widest = Math.max(...cuttable);
    if (widest <= NARROWEST) break;
    widths[cuttable.indexOf(widest)] = widest - 1;
  }
}

/** Prints aligned rows. A terminal gets them cut to its width, and a pipe whole. */
export function printTable(layout: Column[], rows: string[][]): void {
  const { isTTY } = process.stdout;
  const beside = layout.filter(({ below }) => !below || !isTTY);
  const cells = [beside.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const widths = beside.map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), 0),
  );
  if (isTTY) narrowToTerminal(beside, widths);
  const [header = '', ...lines] = cells.map((row) =>
    [
      beside.map(({ cut }, index) => fit(row[index] ?? '', widths[index] ?? 0, cut)).join(GAP),
      ...row.slice(beside.length).map((cell) => fit(GAP + cell, columns(), 'end')),
    ]
      .map((line) => line.trimEnd())
      .join('\n'),
  );
  process.stdout.write(`${[styled('dim', header), ...lines].join('\n')}\n`);
}

function fit(cell: string, width: number, position: Column['cut']): string {
  if (!isPlain(cell)) {
    const text = cliTruncate(cell, width, { position });
    return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
  }
  if (cell.length <= width) return cell.padEnd(width);
  return position === 'start' ? `…${cell.slice(1 - width)}` : `${cell.slice(0, width - 1)}…`;
}
