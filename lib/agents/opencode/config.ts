import { join } from 'node:path';
import { namedFolder, type Root } from '../../store/root.ts';

export const configFolder = ({ env }: Root): string =>
  join(namedFolder(env.XDG_CONFIG_HOME || '~/.config', env), 'opencode');

export const configFilesIn = (folder: string): string[] => [
  join(folder, 'opencode.jsonc'),
  join(folder, 'opencode.json'),
];

/** The one that wins comes first. */
export function userConfigFiles(root: Root): string[] {
  const { env } = root;
  const named = (typed: string | undefined): string[] => (typed ? [namedFolder(typed, env)] : []);
  return [
    ...[...named(env.OPENCODE_CONFIG_DIR), ...named('~/.opencode')].flatMap(configFilesIn),
    ...named(env.OPENCODE_CONFIG),
    ...configFilesIn(configFolder(root)),
    join(configFolder(root), 'config.json'),
  ];
}
