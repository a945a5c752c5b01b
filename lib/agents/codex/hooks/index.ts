import type { HooksPart } from '../../contract/hooks.ts';
import { settingsSetup } from '../../shared/hooks/settings-setup.ts';
import { codec } from './codec.ts';
import { displacedHooksNote, hookObstacles, hooksFile } from './trust.ts';

export const hooks: HooksPart = {
  codec,
  setup: {
    ...settingsSetup({
      agent: codec.agent,
      file: hooksFile,
      syntax: 'json',
      // A change to a line here makes every user trust that hook again.
      hooks: [
        { event: 'SessionStart', script: 'session-start' },
        { event: 'PreToolUse', script: 'pre-tool-use', matcher: '^(apply_patch|mcp__.*)$' },
        { event: 'PreToolUse', script: 'pre-shell', matcher: '^Bash$' },
        { event: 'PostToolUse', script: 'post-shell', matcher: '^Bash$' },
        { event: 'Stop', script: 'stop' },
        { event: 'UserPromptSubmit', script: 'user-prompt-submit' },
        { event: 'SubagentStop', script: 'stop' },
      ],
    }),
    obstacles: hookObstacles,
    noteOnChange: displacedHooksNote,
  },
  transcriptOwner: () => undefined,
};
