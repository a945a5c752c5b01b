import { describeError } from '../system/refusal.ts';

/** One thing that `init` or `uninstall` looked after. */
export interface InstallStep {
  what: string;
  path: string;
  changed: boolean;
}

export interface InstallReport {
  steps: InstallStep[];
  /** What the user should know besides. */
  notes: string[];
  failures: string[];
}

export const emptyReport = (): InstallReport => ({ steps: [], notes: [], failures: [] });

/** Adds steps to the report, or their failure, which then does not stop the steps that follow. */
export async function attempt(
  report: InstallReport,
  work: () => InstallStep[] | Promise<InstallStep[]>,
): Promise<void> {
  try {
    report.steps.push(...(await work()));
  } catch (error) {
    report.failures.push(describeError(error));
  }
}
