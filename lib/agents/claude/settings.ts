import { join } from 'node:path';
import { readJsonObject } from '../../formats/json.ts';
import { claudeFolder, type Root } from '../../store/root.ts';
import { namesIn } from '../../system/files.ts';
import { ifReadable } from '../../system/if-readable.ts';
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

/** A file that cannot be read says nothing, to the client either. */
export const settingsIn = (files: string[]): { file: string; settings: Record<string, unknown> }[] =>
  files.map((file) => ({ file, settings: ifReadable(() => readSettings(file)) ?? {} }));

const MANAGED_FOLDER =
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

/** An administrator's settings. The last file wins. */
export function managedSettingsFiles(): string[] {
  const dropIns = join(MANAGED_FOLDER, 'managed-settings.d');
  const names = (ifReadable(() => namesIn(dropIns)) ?? [])
    .filter((name) => /^[^.].*\.json$/.test(name))
    .sort();
  return [join(MANAGED_FOLDER, 'managed-settings.json'), ...names.map((name) => join(dropIns, name))];
}
