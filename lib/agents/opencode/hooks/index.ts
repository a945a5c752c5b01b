import { join } from 'node:path';
import type { Root } from '../../../store/root.ts';
import type { HookObstacle, HooksPart } from '../../contract/hooks.ts';
import { pluginSetup } from '../../shared/hooks/plugin-file.ts';
import { configFolder } from '../config.ts';
import { codec } from './codec.ts';
import { pluginSource } from './plugin.ts';

const obstacles = ({ env }: Root): HookObstacle[] =>
  /^(1|true)$/i.test(env.OPENCODE_PURE ?? '')
    ? [{ message: 'OPENCODE_PURE keeps OpenCode from loading plugins.', next: ['unset', 'OPENCODE_PURE'] }]
    : [];

export const hooks: HooksPart = {
  codec,
  setup: {
    ...pluginSetup({
      agent: codec.agent,
      file: (root) => join(configFolder(root), 'plugins', 'rootbound.js'),
      source: pluginSource,
    }),
    obstacles,
  },
  transcriptOwner: () => undefined,
};
