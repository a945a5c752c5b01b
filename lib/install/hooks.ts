// The clients' hooks. Each agent's setup knows its own files.
import type { HookPlan, HookSetup, InstalledHooks } from '../agents/contract/hooks.ts';
import { agents } from '../agents/index.ts';
import { readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { isDefaultAgent } from './managed-agents.ts';
import { hookLauncherPath } from './launchers.ts';

/** The default client's hooks, which the plugin brings too. */
export const hookSetups = (): HookSetup[] =>
  agents.filter(isDefaultAgent).flatMap(({ hooks }) => hooks?.setup ?? []);

/** Refuses if the hooks could not read their config in `cwd`. */
export function hookPlan(root: Root, cwd: string): HookPlan {
  readConfig(root, cwd);
  return { launcher: hookLauncherPath(root) };
}

export const installedHooks = (root: Root, setup: HookSetup): InstalledHooks =>
  setup.inspect(root, hookLauncherPath(root));

/** Whether hooks come from anywhere: from `init` or from the plugin. */
export const hasHooks = (root: Root): boolean =>
  hookSetups()
    .map((setup) => installedHooks(root, setup))
    .some(({ state, plugin }) => state !== 'absent' || plugin);

/** The content of hooks/hooks.json. */
export const pluginHooks = (): object | undefined =>
  hookSetups()
    .map((setup) => setup.pluginFile?.())
    .find(Boolean);
