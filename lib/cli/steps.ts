import type { Advice, InstallReport } from '../install/steps.ts';
import { printable } from '../system/text.ts';
import { print, printError, printJson } from './output.ts';

export const hasChanged = ({ steps }: InstallReport): boolean => steps.some(({ changed }) => changed);

export const adviceText = ({ message, next }: Advice): string =>
  next === undefined ? message : `${message}\n  ${next}`;

export function printReportJson(report: InstallReport): void {
  const { steps, notes, protects, todo, failures } = report;
  printJson({
    changed: hasChanged(report),
    steps,
    protects,
    notes: [...notes, ...todo.map(adviceText)],
    failures,
  });
}

/** Prints what `init` or `uninstall` did. `verb` marks the steps that changed something. */
export function printSteps({ steps, notes }: InstallReport, verb: string): void {
  const width = Math.max(...steps.map(({ what }) => what.length));
  for (const { what, path, changed } of steps) {
    const state = (changed ? verb : 'unchanged').padEnd(Math.max(verb.length, 'unchanged'.length));
    process.stdout.write(`${printable(`${state}  ${what.padEnd(width)}  ${path}`)}\n`);
  }
  for (const note of notes) print(note);
}

/** Gives the exit status. */
export function printFailures({ failures }: InstallReport): number {
  for (const failure of failures) printError(failure);
  return failures.length > 0 ? 1 : 0;
}
