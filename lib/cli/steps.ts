import type { InstallReport } from '../install/steps.ts';
import { printable } from '../system/text.ts';
import { print, printError, printJson } from './output.ts';

/** Prints what `init` or `uninstall` did, and gives the exit status. */
export function printSteps(report: InstallReport, verb: string, json: boolean | undefined): number {
  const { steps, notes, failures } = report;
  if (json) printJson({ changed: steps.some(({ changed }) => changed), ...report });
  else {
    const width = Math.max(...steps.map(({ what }) => what.length));
    for (const { what, path, changed } of steps) {
      process.stdout.write(
        `${printable(`${(changed ? verb : 'unchanged').padEnd(9)}  ${what.padEnd(width)}  ${path}`)}\n`,
      );
    }
    for (const note of notes) print(note);
  }
  for (const failure of failures) printError(failure);
  return failures.length > 0 ? 1 : 0;
}
