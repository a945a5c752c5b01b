// What keeps Gemini CLI from running installed hooks: a setting, or a folder that the user distrusts.
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import type { Line } from '../../../formats/json-lines.ts';
import { contains } from '../../../paths/containment.ts';
import type { Root } from '../../../store/root.ts';
import { realPath } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import { isOwnHook } from '../../shared/hooks/hook-settings.ts';
import type { HookObstacle } from '../../contract/hooks.ts';
import { geminiFolder, userSettingsFile } from '../home.ts';

const read = (file: string): Line => recordField(parse(readBytes(file, LIMITS.configFile)?.toString() ?? ''));

const systemSettingsFile = ({ env }: Root): string =>
  env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ||
  (process.platform === 'darwin'
    ? '/Library/Application Support/GeminiCli/settings.json'
    : '/etc/gemini-cli/settings.json');

function disablingSettings(root: Root, folder: string): HookObstacle[] {
  // Of `enabled`, the first that has it decides. The lists of disabled hooks add up.
  const layers = [
    systemSettingsFile(root),
    join(folder, '.gemini', 'settings.json'),
    userSettingsFile(root),
  ].map((file): Line & { file: string } => ({ ...recordField(read(file).hooksConfig), file }));
  const deciding = layers.find(({ enabled }) => typeof enabled === 'boolean');
  const obstacle = (file: string, key: string, remedy: string): HookObstacle => ({
    message: `"hooksConfig.${key}" in ${file} turns rootbound's hooks off in Gemini CLI. ${remedy}`,
    next: ['grep', '-Hno', '"hooksConfig"', file],
  });
  return [
    ...(deciding?.enabled === false ? [obstacle(deciding.file, 'enabled', 'Set it to true.')] : []),
    ...layers
      .filter(({ disabled }) => [disabled].flat().some((command) => isOwnHook({ command })))
      .map(({ file }) => obstacle(file, 'disabled', 'Take them off that list.')),
  ];
}

/** A folder without a rule is no obstacle: the client asks about it before it does anything. */
function distrust(root: Root, folder: string): HookObstacle[] {
  const file = root.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(geminiFolder(root), 'trustedFolders.json');
  const { folderTrust } = recordField(read(userSettingsFile(root)).security);
  if (recordField(folderTrust).enabled === false) return [];
  const [path, level] =
    Object.entries(read(file))
      .filter(([rule, trust]) => contains(realPath(trust === 'TRUST_PARENT' ? dirname(rule) : rule), folder))
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  if (level !== 'DO_NOT_TRUST') return [];
  const message = `Gemini CLI runs no hooks in ${path}, which you do not trust. /permissions changes that.`;
  return [{ message, next: ['grep', '-Hn', 'DO_NOT_TRUST', file] }];
}

export function hookObstacles(root: Root, folders: string[]): HookObstacle[] {
  const all = folders.flatMap((folder) => [...disablingSettings(root, folder), ...distrust(root, folder)]);
  return [...new Map(all.map((obstacle) => [obstacle.message, obstacle])).values()];
}
