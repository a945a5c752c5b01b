// Reads and writes a settings file of the shape that hook-settings.ts edits.
import { lstatSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJsonObject } from '../formats/json.ts';
import { refuseExternalWrites } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { LIMITS } from '../system/limits.ts';
import { readText } from '../system/read.ts';
import { type HookSettings, ownHooks, settingsAsFound, withHooks } from './hook-settings.ts';
import type { SettingsMemory } from './hooks.ts';

const readSettings = (file: string): string | undefined => readText(file, LIMITS.configFile);

export const hooksInFile = (file: string): HookSettings => ownHooks(readSettings(file) ?? '', file);

export function checkHookFile(root: Root, file: string, wanted: HookSettings): void {
  const text = readSettings(file) ?? '';
  if (withHooks(text, file, wanted, []) !== text) refuseExternalWrites(root, [file]);
}

export function writeHookFile(file: string, wanted: HookSettings, memory: SettingsMemory): boolean {
  makePrivateFolder(dirname(file));
  return withFolderLock(file, () => {
    const before = readSettings(file);
    const isFirst = Object.keys(ownHooks(before ?? '', file)).length === 0;
    const found = isFirst ? settingsAsFound(before, file) : memory.read();
    const after = withHooks(before ?? '', file, wanted, found?.keys ?? []);
    if (after === before) return false;
    memory.write(found);
    writeDurable(file, after);
    return true;
  });
}

export function clearHookFile(root: Root, file: string, memory: SettingsMemory): boolean {
  if (Object.keys(hooksInFile(file)).length === 0) return false;
  refuseExternalWrites(root, [file]);
  const { blank, keys = [] } = memory.read() ?? {};
  withFolderLock(file, () => {
    const after = withHooks(readSettings(file) ?? '', file, {}, keys);
    const isBlank = Object.keys(parseJsonObject(after, file)).length === 0;
    if (isBlank && blank === null && lstatSync(file).isFile()) rmSync(file);
    else writeDurable(file, isBlank ? (blank ?? after) : after);
  });
  return true;
}
