import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../../formats/json.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { shellWord } from '../../../system/text.ts';
import { checkHookFile, clearHookFile, hooksInFile, writeHookFile } from '../../shared/hooks/hook-file.ts';
import type { HookSettings } from '../../shared/hooks/hook-settings.ts';
import type { HookPlan, HookSetup, InstalledHooks } from '../../contract/hooks.ts';
import { readSettings, settingsFile } from '../settings.ts';
import { hookObstacles } from './obstacles.ts';
import { hookSettings } from './table.ts';

/** A config folder that is its own root names no path, so a copy of it, or a new home, uses its own launcher. */
export function wantedHooks(root: Root, { launcher }: HookPlan): HookSettings {
  const start =
    claudeFolder(root) === root.path
      ? 'exec "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/rootbound/bin/hook"'
      : `ROOTBOUND_ROOT=${shellWord(root.path)} exec ${shellWord(launcher)}`;
  return hookSettings((script, gated) => `${start} ${script}${gated ? ' --gate' : ''}`);
}

function pluginCommand(script: string, gated: boolean): string {
  const built = (name: string): string => `"\${CLAUDE_PLUGIN_ROOT}/dist/hooks/${name}"`;
  return `exec ${gated ? `${built('gate.sh')} ${script} ` : ''}node ${built(`${script}.cjs`)}`;
}

function stateOf(installed: HookSettings, wanted: HookSettings): InstalledHooks['state'] {
  if (Object.keys(installed).length === 0) return 'absent';
  return isDeepStrictEqual(installed, wanted) ? 'current' : 'outdated';
}

function inspect(root: Root, launcher: string): InstalledHooks {
  const installed = hooksInFile(settingsFile(root));
  const { enabledPlugins } = readSettings(settingsFile(root));
  const plugins = Object.entries(isRecord(enabledPlugins) ? enabledPlugins : {});
  return {
    state: stateOf(installed, wantedHooks(root, { launcher })),
    plugin: plugins.some(([name, enabled]) => name.startsWith('rootbound@') && enabled === true),
  };
}

export const setup: HookSetup = {
  file: settingsFile,
  memoryKey: 'settings',
  check: (root, plan) => checkHookFile(root, settingsFile(root), wantedHooks(root, plan)),
  install: (root, plan, memory) => writeHookFile(settingsFile(root), wantedHooks(root, plan), memory),
  remove: (root, memory) => clearHookFile(root, settingsFile(root), memory),
  inspect,
  obstacles: hookObstacles,
  pluginFile: () => ({ hooks: hookSettings(pluginCommand) }),
};
