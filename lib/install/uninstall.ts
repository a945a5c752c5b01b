import { rmSync } from 'node:fs';
import { claudeStateFile } from '../agents/claude/state-file.ts';
import { rootStanding } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { ownLink } from './path-link.ts';
import { removeProgram } from './program.ts';
import { purgeState } from './purge.ts';
import { readInstallRecord } from './record.ts';
import { removeHooks, settingsFile } from './settings.ts';
import { attempt, emptyReport, type InstallReport, type InstallStep } from './steps.ts';
import { unwrapAll } from './unwrap.ts';

export interface UninstallRequest {
  cwd: string;
  purge: boolean;
}

const removed = (what: string, path: string): InstallStep => ({ what, path, changed: true });

function removeLink(root: Root): InstallStep[] {
  const link = rootStanding(root).kind === 'copy' ? undefined : ownLink(root);
  if (link === undefined) return [];
  rmSync(link);
  return [removed('link', link)];
}

/** Takes out every entry that it can. If one is left, the launcher that it calls stays too, and so does the state. */
export async function uninstall(root: Root, { cwd, purge }: UninstallRequest): Promise<InstallReport> {
  // This refuses a newer format: that release may have put entries where this one does not look.
  readInstallRecord(root);
  const report = emptyReport();
  await attempt(report, () => (removeHooks(root) ? [removed('hooks', settingsFile(root))] : []));
  await attempt(report, () =>
    unwrapAll(root).map((name) => removed(`proxy for ${name}`, claudeStateFile(root))),
  );
  if (report.failures.length > 0) return report;
  await attempt(report, () => removeLink(root));
  await attempt(report, () => (removeProgram(root) ? [removed('launcher', statePath(root, 'bin'))] : []));
  if (purge) await attempt(report, () => purgeState(root, cwd).map((path) => removed('state', path)));
  return report;
}
