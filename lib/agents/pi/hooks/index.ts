import { join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import type { HookObstacle, HooksPart } from '../../contract/hooks.ts';
import { pluginSetup } from '../../shared/hooks/plugin-file.ts';
import { piFolder } from '../sessions/store.ts';
import { codec } from './codec.ts';
import { extensionSource } from './extension.ts';

/** `pi config` turns an extension off by listing its path after a minus. */
function obstacles(root: Root): HookObstacle[] {
  const file = join(piFolder(root), 'settings.json');
  const { extensions } = parseLine(readBytes(file, LIMITS.dataFile)?.toString() ?? '') ?? {};
  const entry = [extensions]
    .flat()
    .find((path) => typeof path === 'string' && /^[-!](.*\/)?rootbound\.js$/.test(path));
  if (typeof entry !== 'string') return [];
  const message = `"${entry}" in ${file} turns rootbound's extension off. Take it out, or use \`pi config\`.`;
  return [{ message, next: ['grep', '-HnoF', '-e', entry, file] }];
}

export const hooks: HooksPart = {
  codec,
  setup: {
    ...pluginSetup({
      agent: codec.agent,
      file: (root) => join(piFolder(root), 'extensions', 'rootbound.js'),
      source: extensionSource,
    }),
    obstacles,
  },
  transcriptOwner: () => undefined,
};
