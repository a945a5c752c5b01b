// Puts one client's hooks in, or takes them out.
import type { Agent } from '../agents/contract/agent.ts';
import type { HookPlan, HookSetup, SettingsMemory } from '../agents/contract/hooks.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { ifReadable } from '../system/if-readable.ts';
import { shellCommand } from '../system/text.ts';
import { hookedFiles, isDefaultAgent, recordAgent, titleOf } from './managed-agents.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';
import { type Advice, attempt, type InitRun, type InstallReport } from './steps.ts';

const settingsMemory = (root: Root, name: string, { memoryKey }: HookSetup, file: string): SettingsMemory =>
  memoryKey
    ? {
        read: () => readInstallRecord(root)?.[memoryKey],
        write: (found) => void updateInstallRecord(root, { [memoryKey]: found }),
      }
    : {
        read: () => hookedFiles(root, name)[file],
        write: (found) =>
          recordAgent(root, name, { ...hookedFiles(root, name), [file]: found ?? { keys: [] } }),
      };

const label = (agent: Agent): string => (isDefaultAgent(agent) ? 'hooks' : `hooks for ${titleOf(agent)}`);

function writeHooks({ root, report }: InitRun, agent: Agent, setup: HookSetup, plan: HookPlan): boolean {
  if (!isDefaultAgent(agent)) recordAgent(root, agent.name, hookedFiles(root, agent.name));
  const note = ifReadable(() => setup.noteOnChange?.(root));
  const changed = setup.install(root, plan, settingsMemory(root, agent.name, setup, setup.file(root)));
  if (changed && note) report.todo.push({ message: note });
  return changed;
}

/** Returns whether the client has its hooks now, and whether it will run them. */
export async function installHooks(
  run: InitRun,
  agent: Agent,
  plan: HookPlan,
): Promise<'failed' | 'waiting' | 'working'> {
  const { root, cwd, dryRun, report } = run;
  const setup = agent.hooks?.setup;
  if (!setup) return 'failed';
  const todo: Advice[] = [];
  const isInstalled = await attempt(report, () => {
    setup.check(root, plan);
    const changed = dryRun
      ? setup.inspect(root, plan.launcher).state !== 'current'
      : writeHooks(run, agent, setup, plan);
    const obstacles = ifReadable(() => setup.obstacles(root, [cwd])) ?? [];
    todo.push(...obstacles.map(({ message, next }) => ({ message, next: shellCommand(next) })));
    // An obstacle to hooks that are not written yet cannot be seen.
    if (dryRun && changed && agent.client?.afterInstall) todo.push({ message: agent.client.afterInstall });
    return [{ what: label(agent), path: setup.file(root), changed }];
  });
  report.todo.push(...todo);
  if (isInstalled) return todo.length > 0 ? 'waiting' : 'working';
  if (!isDefaultAgent(agent))
    report.todo.push({
      message: `${titleOf(agent)} could not be set up. Mend the cause and run init again, or leave it out.`,
      next: suggest(root, 'uninstall', '--agent', agent.name),
    });
  return 'failed';
}

export async function removeHooks(root: Root, agent: Agent, report: InstallReport): Promise<void> {
  const { name, hooks } = agent;
  if (!hooks) return;
  const { setup } = hooks;
  const note = ifReadable(() => setup.noteOnChange?.(root));
  for (const path of new Set([setup.file(root), ...Object.keys(hookedFiles(root, name))])) {
    await attempt(report, () => {
      if (!setup.remove(root, settingsMemory(root, name, setup, path), path)) return [];
      if (note && path === setup.file(root)) report.notes.push(note);
      return [{ what: label(agent), path, changed: true }];
    });
  }
}
