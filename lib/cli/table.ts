import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import { printable } from '../system/text.ts';
import { columns, styled } from './output.ts';

export interface Column {
  title: string;
  /** Which end to cut when the table is too wide. Without it the column is always whole. */
  cut?: 'start' | 'end';
}

const GAP = '  ';
const NARROWEST = 8;

// Measuring by graphemes takes fifty times as long, which shows over thousands of rows.
const isPlain = (text: string): boolean => /^[ -~\u00A0-\u00AC\u00AF-\u024F]*$/.test(text);

const widthOf = (text: string): number => (isPlain(text) ? text.length : stringWidth(text));

/** Prints aligned rows that fit the terminal, or 80 columns. */
export function printTable(layout: Column[], rows: string[][]): void {
  const cells = [layout.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const widths = layout.map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), 0),
  );
  const room = columns() - GAP.length * (layout.length - 1);
  for (let excess = widths.reduce((sum, width) => sum + width) - room; excess > 0; excess--) {
    const cuttable = widths.map((width, index) => (layout[index]?.cut ? width : 0));
    const widest = Math.max(...cuttable);
    if (widest <= NARROWEST) break;
    widths[cuttable.indexOf(widest)] = widest - 1;
  }
  const [header = '', ...lines] = cells.map((row) =>
    row
      .map((cell, index) => fit(cell, widths[index] ?? 0, layout[index]?.cut))
      .join(GAP)
      .trimEnd(),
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
