// For clients whose hooks are commands in a settings file, and that `init --agent` adds.
import { isDeepStrictEqual } from 'node:util';
import type { Root } from '../../../store/root.ts';
import { shellWord } from '../../../system/text.ts';
import type { HookScript } from '../../contract/events.ts';
import { checkHookFile, clearHookFile, hooksInFile, type Syntax, writeHookFile } from './hook-file.ts';
import type { HookSettings } from './hook-settings.ts';
import type { HookSetup } from '../../contract/hooks.ts';

interface HookTable {
  agent: string;
  file: (root: Root) => string;
  syntax: Syntax;
  hooks: { event: string; script: HookScript; matcher?: string }[];
  /** For a client that takes a failed command's error message for a refusal. */
  silenceErrors?: true;
}

function wanted(root: Root, launcher: string, { agent, hooks, silenceErrors }: HookTable): HookSettings {
  const settings: HookSettings = {};
  for (const { event, script, matcher } of hooks) {
    const start = `ROOTBOUND_ROOT=${shellWord(root.path)} exec ${shellWord(launcher)}`;
    const command = `${start} ${script} --agent=${agent}${silenceErrors ? ' 2>/dev/null' : ''}`;
    (settings[event] ??= []).push({ ...(matcher && { matcher }), hooks: [{ type: 'command', command }] });
  }
  return settings;
}

export function settingsSetup(
  table: HookTable,
): Pick<HookSetup, 'file' | 'check' | 'install' | 'remove' | 'inspect'> {
  const { file, syntax } = table;
  return {
    file,
    check: (root, { launcher }) => checkHookFile(root, file(root), wanted(root, launcher, table), syntax),
    install: (root, { launcher }, memory) =>
      writeHookFile(file(root), wanted(root, launcher, table), memory, syntax),
    remove: (root, memory, installed) => clearHookFile(root, installed, memory, syntax),
    inspect(root, launcher) {
      const installed = hooksInFile(file(root), syntax);
      const state = isDeepStrictEqual(installed, wanted(root, launcher, table)) ? 'current' : 'outdated';
      return { state: Object.keys(installed).length === 0 ? 'absent' : state, plugin: false };
    },
  };
}
