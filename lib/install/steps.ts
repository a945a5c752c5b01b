import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';

/** One thing that `init` or `uninstall` looked after. */
export interface InstallStep {
  what: string;
  path: string;
  changed: boolean;
}

export interface Advice {
  message: string;
  /** A command that can be pasted as it is. */
  next?: string;
}

export interface InstallReport {
  steps: InstallStep[];
  /** What the user should know besides. */
  notes: string[];
  /** What holds once the steps are done, in sentences. */
  protects: string[];
  /** What only the user can do or decide. */
  todo: Advice[];
  /** What `uninstall` will not take back. */
  undoNotes: string[];
  failures: string[];
}

/** One run of `init`. */
export interface InitRun {
  root: Root;
  cwd: string;
  /** Report the steps, and write nothing. */
  dryRun: boolean;
  report: InstallReport;
}

/** A default of `init`. Its flag, given in this run, also overrules what the user has set up otherwise. */
export interface Default {
  isOn: boolean;
  isNamed: boolean;
}

export const inWords = (names: string[]): string => new Intl.ListFormat('en-GB').format(names);

export const emptyReport = (): InstallReport => ({
  steps: [],
  notes: [],
  protects: [],
  todo: [],
  undoNotes: [],
  failures: [],
});

/** Adds steps to the report, or their failure, which then does not stop the steps that follow. Returns whether they worked. */
export async function attempt(
  report: InstallReport,
  work: () => InstallStep[] | Promise<InstallStep[]>,
): Promise<boolean> {
  try {
    report.steps.push(...(await work()));
    return true;
  } catch (error) {
    report.failures.push(describeError(error));
    return false;
  }
}
