// The part of `init` and `uninstall` that is about the clients' clean-up of old sessions.
import { findProject } from '../checkout/project.ts';
import { attempt, type InstallReport } from '../install/steps.ts';
import {
  cleaningClients,
  describeCleanup,
  describeOverride,
  KEEP_DAYS,
  keepCommand,
  keepsSessions,
  shorterPeriods,
} from '../sessions/cleanup.ts';
import type { Root } from '../store/root.ts';

export async function keepSessions(root: Root, cwd: string, report: InstallReport): Promise<void> {
  for (const { cleanup, period } of await cleaningClients(root)) {
    await attempt(report, () => [
      { what: cleanup.setting, path: period.file, changed: cleanup.keep(root, KEEP_DAYS) },
    ]);
  }
  const folders = [...new Set([findProject(cwd).path, cwd])];
  for (const client of await cleaningClients(root))
    report.notes.push(
      ...shorterPeriods(client, folders).map((period) => describeOverride(client.cleanup, period)),
    );
}

export async function mentionCleanup(root: Root, report: InstallReport): Promise<void> {
  const cleaning = (await cleaningClients(root)).filter(({ period }) => !keepsSessions(period));
  if (cleaning.length === 0) return;
  const causes = cleaning.map(({ cleanup, period }) => describeCleanup(cleanup, period)).join('. ');
  report.notes.push(`${causes}. To keep old sessions:\n  ${keepCommand(root)}`);
}

export async function mentionKeptSetting(root: Root, report: InstallReport): Promise<void> {
  for (const { cleanup, period } of await cleaningClients(root)) {
    if (keepsSessions(period) && Number.isFinite(period.days))
      report.notes.push(
        `${cleanup.setting} stays in ${period.file}: without it, ${cleanup.client} would delete your old sessions.`,
      );
  }
}
