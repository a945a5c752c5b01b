import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isExecutable, launcherFiles } from '../install/launchers.ts';
import { readInstallRecord } from '../install/record.ts';
import { expiredRuntimes, isOlderRelease, runningBuild, runtimeFolder } from '../install/runtime.ts';
import { hookSwitches, installedHooks, settingsFile, wantedHooks } from '../install/settings.ts';
import { type Root, statePath } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { abandonedTemporaries } from '../system/durable.ts';
import { exists } from '../system/files.ts';
import { packageFolder } from '../system/package.ts';
import { shellCommand } from '../system/text.ts';
import type { Finding, Upkeep } from './types.ts';

/** `init` by the package that is running, for when the launcher is broken or behind. */
const initFromHere = (root: Root): string =>
  shellCommand([process.execPath, join(packageFolder, 'bin', 'rootbound'), 'init', '--root', root.path]);

function launcherFindings(root: Root): Finding[] {
  const record = readInstallRecord(root);
  const finding = (level: Finding['level'], message: string): Finding[] => [
    { topic: 'launcher', level, message, ...(level !== 'ok' && { next: initFromHere(root) }) },
  ];
  if (!record && !launcherFiles(root).some(exists) && !exists(runtimeFolder(root))) return [];
  const hasRuntime = record && exists(runtimeFolder(root, record.runtime, 'dist', 'build.json'));
  if (!hasRuntime || !launcherFiles(root).every(isExecutable)) {
    return finding('problem', `The installed copy in ${statePath(root)} is incomplete.`);
  }
  if (!isExecutable(record.node)) {
    return finding('note', `${record.node} is gone, so every hook first looks for another Node.`);
  }
  const { release } = runningBuild();
  return isOlderRelease(record.release, release)
    ? finding('note', `${record.release} is installed, and this is ${release}.`)
    : finding('ok', `${record.release} at ${launcherPath(root)}`);
}

function hooksFinding(root: Root): Finding {
  const [topic, file] = ['hooks', settingsFile(root)];
  const { disabled, plugin } = hookSwitches(root);
  const installed = installedHooks(root);
  const problem = (message: string): Finding => ({
    topic,
    level: 'problem',
    message,
    next: suggest(root, 'init'),
  });
  if (disabled) return { topic, level: 'problem', message: `"disableAllHooks" in ${file} turns them off.` };
  if (Object.keys(installed).length === 0) {
    return plugin ? { topic, level: 'ok', message: 'The plugin brings them.' } : problem('Not installed.');
  }
  if (!launcherFiles(root).some(exists)) return problem(`${file} calls a launcher that is not there.`);
  // Whether these are the right filters is for the ledger's part to say.
  const filters = (installed.PreToolUse ?? []).flatMap(({ hooks }) => hooks.flatMap((hook) => hook.if ?? []));
  if (!isDeepStrictEqual(installed, wantedHooks(root, filters)))
    return problem(`Those in ${file} are out of date.`);
  return { topic, level: 'ok', message: `Installed in ${file}` };
}

export const launcherUpkeep: Upkeep = {
  status: ({ root }) => launcherFindings(root),
  prune({ root, dryRun }) {
    const current = readInstallRecord(root)?.runtime;
    const runtimes = current === undefined ? [] : expiredRuntimes(root, current);
    const temporaries = [root.path, statePath(root, 'bin'), runtimeFolder(root)].flatMap(
      abandonedTemporaries,
    );
    if (!dryRun)
      for (const path of [...runtimes, ...temporaries]) rmSync(path, { recursive: true, force: true });
    return [
      { what: 'old runtime', count: runtimes.length },
      { what: 'temporary file', count: temporaries.length },
    ];
  },
};

export const hooksUpkeep: Upkeep = { status: ({ root }) => [hooksFinding(root)] };
