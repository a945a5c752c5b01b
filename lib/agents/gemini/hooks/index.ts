import type { HooksPart } from '../../contract/hooks.ts';
import { settingsSetup } from '../../shared/hooks/settings-setup.ts';
import { userSettingsFile } from '../home.ts';
import { codec, SHELL_TOOL } from './codec.ts';
import { hookObstacles } from './obstacles.ts';

export const hooks: HooksPart = {
  codec,
  setup: {
    ...settingsSetup({
      agent: codec.agent,
      file: userSettingsFile,
      syntax: 'jsonc',
      silenceErrors: true,
      hooks: [
        { event: 'SessionStart', script: 'session-start' },
        { event: 'BeforeAgent', script: 'user-prompt-submit' },
        { event: 'BeforeTool', script: 'pre-tool-use', matcher: '^(write_file|replace)$' },
        { event: 'BeforeTool', script: 'pre-shell', matcher: `^${SHELL_TOOL}$` },
        { event: 'AfterTool', script: 'post-shell', matcher: `^${SHELL_TOOL}$` },
        { event: 'AfterAgent', script: 'stop' },
      ],
    }),
    obstacles: hookObstacles,
  },
  transcriptOwner: () => undefined,
};
