// The clients' hooks. Each agent's setup knows its own files.
import type { HookPlan, HookSetup, InstalledHooks } from '../agents/contract/hooks.ts';
import { agents } from '../agents/index.ts';
import type { Root } from '../store/root.ts';
import { isDefaultAgent } from './managed-agents.ts';
import { hookLauncherPath } from './launchers.ts';

/** The default client's hooks, which the plugin brings too. */
const hookSetups = (): HookSetup[] =>
  agents.filter(isDefaultAgent).flatMap(({ hooks }) => hooks?.setup ?? []);

export const hookPlan = (root: Root): HookPlan => ({ launcher: hookLauncherPath(root) });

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
