// The clients' hooks. Each agent's setup knows its own files.
import type { HookPlan, HookSetup, InstalledHooks } from '../agents/hooks.ts';
import { agents } from '../agents/index.ts';
import { shellFilters } from '../ledger/shell-rules.ts';
import type { Root } from '../store/root.ts';
import { isDefaultAgent } from './added-agents.ts';
import { wantedFilters } from './filters.ts';
import { hookLauncherPath } from './launchers.ts';

/** The hooks that a plain `init`, or the plugin, brings. */
export const hookSetups = (): HookSetup[] =>
  agents.filter(isDefaultAgent).flatMap(({ hooks }) => hooks?.setup ?? []);

export const hookPlan = (root: Root, cwd: string): HookPlan => ({
  launcher: hookLauncherPath(root),
  filters: wantedFilters(root, cwd),
});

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
    .map((setup) => setup.pluginFile?.(shellFilters()))
    .find(Boolean);
