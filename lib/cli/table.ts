import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import { printable } from '../paths/text.ts';
import { columns, styled } from './output.ts';

export interface Column {
  title: string;
  /** Which end to cut when the table is too wide. Without it the column is always whole. */
  cut?: 'start' | 'end';
}

const GAP = '  ';
const NARROWEST = 8;

/** Prints aligned rows that fit the terminal, or 80 columns. */
export function printTable(layout: Column[], rows: string[][]): void {
  const cells = [layout.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const widths = layout.map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, stringWidth(row[index] ?? '')), 0),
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
  const text = stringWidth(cell) > width ? cliTruncate(cell, width, { position }) : cell;
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}
