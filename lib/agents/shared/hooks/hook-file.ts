// Reads and writes a settings file of the shape that hook-settings.ts edits.
import { lstatSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJsonObject } from '../../../formats/json.ts';
import { contains } from '../../../paths/containment.ts';
import { refuseExternalWrites } from '../../../store/root-mark.ts';
import type { Root } from '../../../store/root.ts';
import { writeDurable } from '../../../system/durable.ts';
import { namesIn } from '../../../system/files.ts';
import { withFolderLock } from '../../../system/folder-lock.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import {
  type HookSettings,
  ownHooks,
  type SettingsAsFound,
  settingsAsFound,
  withHooks,
} from './hook-settings.ts';
import type { SettingsMemory } from '../../contract/hooks.ts';

/** `jsonc` may have comments. */
export type Syntax = 'json' | 'jsonc';

function readSettings(file: string, syntax: Syntax): string | undefined {
  const text = readText(file, LIMITS.configFile);
  // Such a client ignores a file with comments, and so any hook in it.
  if (syntax === 'json') parseJsonObject(text ?? '', file);
  return text;
}

/** Returns the outermost folder that had to be made. */
export const makeFolderFor = (file: string): string | undefined =>
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });

/** Removes `folder` and its parents, as far as `init` made them and nothing has been put there since. */
export function removeMadeFolders(folder: string, found: SettingsAsFound | undefined): void {
  if (found?.madeFolder === undefined) return;
  for (let at = folder; contains(found.madeFolder, at) && namesIn(at).length === 0; at = dirname(at))
    rmdirSync(at);
}

export const hooksInFile = (file: string, syntax: Syntax = 'json'): HookSettings =>
  ownHooks(readSettings(file, syntax) ?? '', file);

export function checkHookFile(root: Root, file: string, wanted: HookSettings, syntax: Syntax = 'json'): void {
  const text = readSettings(file, syntax) ?? '';
  if (withHooks(text, file, wanted, []) !== text) refuseExternalWrites(root, [file]);
}

export function writeHookFile(
  file: string,
  wanted: HookSettings,
  memory: SettingsMemory,
  syntax: Syntax = 'json',
): boolean {
  const madeFolder = makeFolderFor(file);
  return withFolderLock(file, () => {
    const before = readSettings(file, syntax);
    const isFirst = Object.keys(ownHooks(before ?? '', file)).length === 0;
    const found = isFirst ? { ...settingsAsFound(before, file), madeFolder } : memory.read();
    const after = withHooks(before ?? '', file, wanted, found?.keys ?? []);
    if (after === before) return false;
    memory.write(found);
    writeDurable(file, after);
    return true;
  });
}

export function clearHookFile(
  root: Root,
  file: string,
  memory: SettingsMemory,
  syntax: Syntax = 'json',
): boolean {
  if (Object.keys(hooksInFile(file, syntax)).length === 0) return false;
  refuseExternalWrites(root, [file]);
  const found = memory.read();
  const { blank, keys = [] } = found ?? {};
  withFolderLock(file, () => {
    const after = withHooks(readSettings(file, syntax) ?? '', file, {}, keys);
    const isBlank = /^\s*\{\s*\}\s*$/.test(after);
    if (isBlank && blank === null && lstatSync(file).isFile()) rmSync(file);
    else writeDurable(file, isBlank ? (blank ?? after) : after);
  });
  removeMadeFolders(dirname(file), found);
  return true;
}
