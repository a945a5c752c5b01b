import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../agents/contract/agent.ts';
import type { HookSetup } from '../agents/contract/hooks.ts';
import { findProject, listCheckouts } from '../checkout/project.ts';
import { readChoices } from '../install/choices.ts';
import {
  describeUnguarded,
  isDefaultAgent,
  managedAgents,
  titleOf,
  unguardedClients,
} from '../install/managed-agents.ts';
import { installedHooks } from '../install/hooks.ts';
import { isExecutable, launcherFiles } from '../install/launchers.ts';
import { readInstallRecord } from '../install/record.ts';
import { expiredRuntimes, isOlderRelease, runningBuild, runtimeFolder } from '../install/runtime.ts';
import { readRegistry } from '../store/registry.ts';
import { type Root, statePath } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { abandonedTemporaries } from '../system/durable.ts';
import { exists, isFolder } from '../system/files.ts';
import { ifReadable } from '../system/if-readable.ts';
import { packageFolder } from '../system/package.ts';
import { isRefusal } from '../system/refusal.ts';
import { missingBinary } from '../system/sqlite.ts';
import { shellCommand } from '../system/text.ts';
import { showingBadFiles } from './bad-files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

/** `init` by the package that is running, for when the launcher is broken or behind. */
const initFromHere = (root: Root): string =>
  shellCommand([process.execPath, join(packageFolder, 'bin', 'rootbound'), 'init', '--root', root.path]);

/** The launcher's `init` installs its own release again, which mends nothing that a newer package finds. */
export function adviseNewerInit(root: Root, findings: Finding[]): Finding[] {
  const installed = ifReadable(() => readInstallRecord(root))?.release;
  if (installed === undefined || !isOlderRelease(installed, runningBuild().release)) return findings;
  const older = suggest(root, 'init');
  return findings.map((finding) =>
    finding.next === older ? { ...finding, next: initFromHere(root) } : finding,
  );
}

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
  const foreign = missingBinary(runtimeFolder(root, record.runtime));
  if (foreign) {
    // A whole package can mend it. The copy itself can only say where one was.
    const next = missingBinary(packageFolder) ? foreign.next : initFromHere(root);
    return [{ topic: 'launcher', level: 'problem', message: foreign.message, next }];
  }
  if (!isExecutable(record.node)) {
    return finding('note', `${record.node} is gone, so every hook first looks for another Node.`);
  }
  const { release } = runningBuild();
  return isOlderRelease(record.release, release)
    ? finding('note', `${record.release} is installed, and this is ${release}.`)
    : finding('ok', `${record.release} at ${launcherPath(root)}`);
}

function installFinding(root: Root, agent: Agent, setup: HookSetup): Finding {
  const [topic, file] = ['hooks', setup.file(root)];
  const { state, plugin } = installedHooks(root, setup);
  const needsInit = (level: Finding['level'], message: string): Finding => ({
    topic,
    level,
    message,
    next: suggest(root, 'init'),
  });
  if (state === 'absent') {
    return plugin
      ? { topic, level: 'ok', message: 'The plugin brings them.' }
      : needsInit('problem', `Not installed in ${titleOf(agent)}.`);
  }
  if (!launcherFiles(root).some(exists))
    return needsInit('problem', `${file} calls a launcher that is not there.`);
  if (state === 'outdated') return needsInit('problem', `Those in ${file} are out of date.`);
  return { topic, level: 'ok', message: `Installed in ${file}` };
}

/** Where a session may start. Each checkout has settings of its own. */
function startingFolders({ root, cwd, project, all }: StatusRequest): string[] {
  const known = all ? readRegistry(root).projects.map(({ path }) => path) : [];
  const tops = [project, ...known.filter(isFolder).map(findProject)].flatMap((found) =>
    found.kind === 'repository' ? listCheckouts(found).map(({ path }) => path) : [found.path],
  );
  return [...new Set([cwd, ...tops])];
}

function hooksFindings(request: StatusRequest, agent: Agent, setup: HookSetup): Finding[] {
  const installed = installFinding(request.root, agent, setup);
  const obstacles = setup
    .obstacles(request.root, startingFolders(request))
    .map(({ message, next }): Finding => ({
      topic: 'hooks',
      level: 'problem',
      message,
      next: shellCommand(next),
    }));
  return obstacles.length > 0 && installed.level === 'ok' ? obstacles : [...obstacles, installed];
}

export const launcherUpkeep: Upkeep = {
  status: showingBadFiles(({ root }) => launcherFindings(root)),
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

/** One client's unreadable file must not hide what there is to say of the others. */
async function clientFindings(request: StatusRequest, agent: Agent): Promise<Finding[]> {
  const setup = agent.hooks?.setup;
  if (!setup) return [];
  try {
    return await showingBadFiles(() => hooksFindings(request, agent, setup))(request);
  } catch (error) {
    if (isDefaultAgent(agent) || !isRefusal(error) || error.next === undefined) throw error;
    return [{ topic: 'hooks', level: 'problem', message: error.message, next: error.next }];
  }
}

const unguardedFindings = ({ root }: StatusRequest): Finding[] =>
  unguardedClients(root, readChoices(root).agentsLeftOut).map((client) => ({
    topic: 'hooks',
    level: 'note',
    ...describeUnguarded(root, client),
  }));

export const hooksUpkeep: Upkeep = {
  async status(request) {
    const findings = await Promise.all(
      managedAgents(request.root).map((agent) => clientFindings(request, agent)),
    );
    return [...findings.flat(), ...(await showingBadFiles(unguardedFindings)(request))];
  },
};
