import { join } from 'node:path';
import { readJsonObject } from '../../formats/json.ts';
import { claudeFolder, type Root } from '../../store/root.ts';
import { LIMITS } from '../../system/limits.ts';

/** The user's own settings. */
export const settingsFile = (root: Root): string => join(claudeFolder(root), 'settings.json');

/** A project's settings in one folder: the untracked file, which wins, and the shared one. */
export const projectSettingsFiles = (folder: string): [local: string, shared: string] => [
  join(folder, '.claude', 'settings.local.json'),
  join(folder, '.claude', 'settings.json'),
];

export const readSettings = (file: string): Record<string, unknown> =>
  readJsonObject(file, LIMITS.configFile) ?? {};
