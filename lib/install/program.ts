import { rmdirSync, rmSync } from 'node:fs';
import { markRootInUse } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { exists, namesIn } from '../system/files.ts';
import { Refusal, unlessMissing } from '../system/refusal.ts';
import { hasLaunchers, launcherFiles, writeLaunchers } from './launchers.ts';
import { compileHooks } from './compiled-hooks.ts';
import { type InstallRecord, installRecordFile, readInstallRecord, updateInstallRecord } from './record.ts';
import {
  installRuntime,
  isOlderRelease,
  missingRuntimeFiles,
  retireRuntime,
  runningBuild,
  runtimeFolder,
} from './runtime.ts';

/** A mistyped root may hold a project that is named rootbound, such as a clone, with a `bin/` of its own. */
export function refuseProjectAsState(root: Root): void {
  if (!['.git', 'package.json'].some((name) => exists(statePath(root, name)))) return;
  throw new Refusal(
    `${statePath(root)} is a project, so ${root.path} cannot be the root. Name another with --root.`,
  );
}

/** The install as it is and as it is to be. Refuses to replace a newer one unasked. */
function planProgram(
  root: Root,
  downgrade: boolean,
): { before: InstallRecord | undefined; record: Omit<InstallRecord, 'version'> } {
  refuseProjectAsState(root);
  const before = readInstallRecord(root);
  const record = { ...runningBuild(), node: process.execPath };
  if (before && !downgrade && isOlderRelease(record.release, before.release)) {
    throw new Refusal(
      `rootbound ${before.release} is installed in ${root.path}, and this is the older ${record.release}. ` +
        'Use the installed one, or add --downgrade to replace it.',
      suggest(root, 'init'),
    );
  }
  return { before, record };
}

export function wouldInstallProgram(root: Root, downgrade: boolean): boolean {
  const { before, record } = planProgram(root, downgrade);
  return !before || !hasLaunchers(root, record) || missingRuntimeFiles(root).length > 0;
}

/** Makes the running package the one that the launchers start. Returns whether that changed anything. */
export function installProgram(root: Root, downgrade = false): boolean {
  const { before, record } = planProgram(root, downgrade);
  const copied = installRuntime(root);
  compileHooks(runtimeFolder(root, record.runtime));
  markRootInUse(root);
  if (before && before.runtime !== record.runtime) retireRuntime(root, before.runtime);
  return [copied, writeLaunchers(root, record), updateInstallRecord(root, record)].includes(true);
}

/** Removes the launchers and every runtime. Returns whether there were any. */
export function removeProgram(root: Root): boolean {
  const paths = [...launcherFiles(root), runtimeFolder(root), installRecordFile(root)].filter(exists);
  for (const path of paths) rmSync(path, { recursive: true });
  if (namesIn(statePath(root, 'bin')).length === 0) unlessMissing(() => rmdirSync(statePath(root, 'bin')));
  return paths.length > 0;
}
