import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord, parseJsonObject, readJsonObject } from '../formats/json.ts';
import { refuseExternalWrites } from '../store/root-mark.ts';
import { claudeFolder, type Root } from '../store/root.ts';
import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { LIMITS } from '../system/limits.ts';
import { readText } from '../system/read.ts';
import { shellWord } from '../system/text.ts';
import { type HookSettings, hookSettings } from './hook-table.ts';
import { hookLauncherPath } from './launchers.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';
import { ownHooks, settingsAsFound, withHooks } from './settings-text.ts';

export const settingsFile = (root: Root): string => join(claudeFolder(root), 'settings.json');

const readSettings = (root: Root): string | undefined => readText(settingsFile(root), LIMITS.configFile);

/** A config folder that is its own root names no path, so a copy of it, or a new home, uses its own launcher. */
export function wantedHooks(root: Root, filters: string[]): HookSettings {
  const start =
    claudeFolder(root) === root.path
      ? 'exec "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/rootbound/bin/hook"'
      : `ROOTBOUND_ROOT=${shellWord(root.path)} exec ${shellWord(hookLauncherPath(root))}`;
  return hookSettings((script) => `${start} ${script}`, filters);
}

export const installedHooks = (root: Root): HookSettings =>
  ownHooks(readSettings(root) ?? '', settingsFile(root));

/** What the user's settings say about whether hooks run at all, and whether the plugin brings them. */
export function hookSwitches(root: Root): { disabled: boolean; plugin: boolean } {
  const { disableAllHooks, enabledPlugins } = readJsonObject(settingsFile(root), LIMITS.configFile) ?? {};
  const plugins = Object.entries(isRecord(enabledPlugins) ? enabledPlugins : {});
  return {
    disabled: disableAllHooks === true,
    plugin: plugins.some(([name, enabled]) => name.startsWith('rootbound@') && enabled === true),
  };
}

/** Refuses, with nothing written, if the hooks could not be put into the settings. */
export function checkSettings(root: Root, wanted: HookSettings): void {
  const text = readSettings(root) ?? '';
  if (withHooks(text, settingsFile(root), wanted, []) !== text) {
    refuseExternalWrites(root, [settingsFile(root)]);
  }
}

/** Returns whether that changed anything. */
export function installHooks(root: Root, wanted: HookSettings): boolean {
  const file = settingsFile(root);
  makePrivateFolder(claudeFolder(root));
  return withFolderLock(file, () => {
    const before = readSettings(root);
    const isFirst = Object.keys(ownHooks(before ?? '', file)).length === 0;
    const settings = isFirst ? settingsAsFound(before, file) : readInstallRecord(root)?.settings;
    const after = withHooks(before ?? '', file, wanted, settings?.keys ?? []);
    if (after === before) return false;
    updateInstallRecord(root, { settings });
    writeDurable(file, after);
    return true;
  });
}

/** Returns whether there were any. */
export function removeHooks(root: Root): boolean {
  if (Object.keys(installedHooks(root)).length === 0) return false;
  const file = settingsFile(root);
  refuseExternalWrites(root, [file]);
  const { blank, keys = [] } = readInstallRecord(root)?.settings ?? {};
  withFolderLock(file, () => {
    const after = withHooks(readSettings(root) ?? '', file, {}, keys);
    const isBlank = Object.keys(parseJsonObject(after, file)).length === 0;
    if (isBlank && blank === null && lstatSync(file).isFile()) rmSync(file);
    else writeDurable(file, isBlank ? (blank ?? after) : after);
  });
  return true;
}

/** Whether the hooks come from anywhere: from `init` or from the plugin. */
export const hasHooks = (root: Root): boolean =>
  Object.keys(installedHooks(root)).length > 0 || hookSwitches(root).plugin;
