import { join } from 'node:path';
import { namedFolder, type Root } from '../../../store/root.ts';
import { serversInFiles } from '../../shared/servers/server-files.ts';
import type { ServersPart } from '../../contract/servers.ts';

const filesIn = (folder: string): string[] => [join(folder, 'opencode.jsonc'), join(folder, 'opencode.json')];

function userFiles({ env }: Root): string[] {
  const named = (typed: string | undefined): string[] => (typed ? [namedFolder(typed, env)] : []);
  const global = join(namedFolder(env.XDG_CONFIG_HOME || '~/.config', env), 'opencode');
  return [
    ...[...named(env.OPENCODE_CONFIG_DIR), ...named('~/.opencode')].flatMap(filesIn),
    ...named(env.OPENCODE_CONFIG),
    ...filesIn(global),
    join(global, 'config.json'),
  ];
}

export const servers: ServersPart = {
  ...serversInFiles({
    syntax: 'json',
    key: 'mcp',
    userFiles,
    projectNames: ['.opencode', '.'].flatMap(filesIn),
    projectFolders: (upward, name) => (name.startsWith('.opencode/') ? upward.toReversed() : upward),
  }),
  addCommand: 'opencode mcp add',
  client: {},
};
