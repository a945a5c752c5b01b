// The one list of Claude Code hooks. The user's settings and the plugin's hooks.json are both made from it.
import type { HookScript } from '../../contract/events.ts';
import type { HookSettings } from '../../shared/hooks/hook-settings.ts';

interface HookEntry {
  event: string;
  script: HookScript;
  matcher?: string;
  /** Runs behind gate.sh, so that an ordinary call starts no Node. */
  gated?: true;
  /** In seconds. */
  timeout?: number;
}

const HOOKS: HookEntry[] = [
  { event: 'SessionStart', script: 'session-start' },
  { event: 'UserPromptSubmit', script: 'user-prompt-submit' },
  {
    event: 'PreToolUse',
    script: 'pre-tool-use',
    matcher: '^(Write|Edit|MultiEdit|NotebookEdit)$',
    gated: true,
  },
  { event: 'PreToolUse', script: 'pre-tool-use', matcher: '^(mcp__.*|ReadMcpResourceTool|ExitWorktree)$' },
  { event: 'PostToolUse', script: 'post-tool-use', matcher: '^(EnterWorktree|ExitWorktree)$' },
  { event: 'PreToolUse', script: 'pre-shell', matcher: 'Bash', gated: true },
  { event: 'PostToolUse', script: 'post-shell', matcher: 'Bash', gated: true },
  { event: 'PostToolUseFailure', script: 'post-shell', matcher: 'Bash', gated: true },
  { event: 'SubagentStart', script: 'subagent-start' },
  { event: 'SubagentStop', script: 'stop' },
  { event: 'Stop', script: 'stop' },
  // Without a timeout the client kills this hook after 1.5 s, which can be in the middle of a carry.
  { event: 'SessionEnd', script: 'session-end', timeout: 60 },
];

/** `commandFor` gives the shell command that runs a script. */
export function hookSettings(commandFor: (script: string, gated: boolean) => string): HookSettings {
  const settings: HookSettings = {};
  for (const { event, script, matcher, gated = false, timeout } of HOOKS) {
    const hook = {
      type: 'command' as const,
      command: commandFor(script, gated),
      ...(timeout && { timeout }),
    };
    (settings[event] ??= []).push({ ...(matcher !== undefined && { matcher }), hooks: [hook] });
  }
  return settings;
}
