// Puts one client's hooks in, or takes them out.
import type { Agent } from '../agents/contract/agent.ts';
import type { HookPlan, HookSetup, SettingsMemory } from '../agents/contract/hooks.ts';
import { agents } from '../agents/index.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { shellCommand } from '../system/text.ts';
import { hookedFiles, managedAgents, recordAgent } from './added-agents.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';
import { attempt, type InstallReport } from './steps.ts';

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

const label = ({ optIn }: HookSetup): string => (optIn ? `hooks for ${optIn.client}` : 'hooks');

/** What is only to be said must not stop what is to be done. `status` reports a file that cannot be read. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export async function installHooks(
  root: Root,
  { name, hooks }: Agent,
  { cwd, ...plan }: HookPlan & { cwd: string },
  report: InstallReport,
): Promise<void> {
  if (!hooks) return;
  const { setup } = hooks;
  await attempt(report, () => {
    const path = setup.file(root);
    setup.check(root, plan);
    if (setup.optIn) recordAgent(root, name, hookedFiles(root, name));
    const note = ifReadable(() => setup.noteOnChange?.(root));
    const changed = setup.install(root, plan, settingsMemory(root, name, setup, path));
    if (changed && note) report.notes.push(note);
    for (const { message, next } of (setup.optIn && ifReadable(() => setup.obstacles(root, [cwd]))) ?? [])
      report.notes.push(`${message}\n  ${shellCommand(next)}`);
    return [{ what: label(setup), path, changed }];
  });
}

export async function removeHooks(root: Root, { name, hooks }: Agent, report: InstallReport): Promise<void> {
  if (!hooks) return;
  const { setup } = hooks;
  const note = ifReadable(() => setup.noteOnChange?.(root));
  for (const path of new Set([setup.file(root), ...Object.keys(hookedFiles(root, name))])) {
    await attempt(report, () => {
      if (!setup.remove(root, settingsMemory(root, name, setup, path), path)) return [];
      if (note && path === setup.file(root)) report.notes.push(note);
      return [{ what: label(setup), path, changed: true }];
    });
  }
}

/** Names the clients that have run here and have no hooks. */
export function mentionOtherClients(root: Root, report: InstallReport): void {
  const managed = managedAgents(root);
  const found = agents.flatMap((agent) => {
    const optIn = managed.includes(agent) ? undefined : agent.hooks?.setup.optIn;
    return optIn && ifReadable(() => isFolder(optIn.folder(root))) ? [{ name: agent.name, ...optIn }] : [];
  });
  if (found.length === 0) return;
  const command = suggest(root, 'init', '--agent', found.map(({ name }) => name).join(','));
  report.notes.push(
    `Found, and left alone: ${found.map(({ client }) => client).join(', ')}. To guard ${found.length > 1 ? 'them' : 'it'} too:\n  ${command}`,
  );
}
