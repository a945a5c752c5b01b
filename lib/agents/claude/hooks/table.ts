// The one list of Claude Code hooks. The user's settings and the plugin's hooks.json are both made from it.
import { shellWord } from '../../../system/text.ts';
import type { HookScript } from '../../events.ts';
import type { HookSettings } from '../../hook-settings.ts';

interface HookEntry {
  event: string;
  script: HookScript;
  matcher?: string;
  /** Registered once for each shell filter, so that ordinary commands start no process. */
  filtered?: true;
  /** In seconds. */
  timeout?: number;
}

const HOOKS: HookEntry[] = [
  { event: 'SessionStart', script: 'session-start' },
  { event: 'UserPromptSubmit', script: 'user-prompt-submit' },
  {
    event: 'PreToolUse',
    script: 'pre-tool-use',
    matcher: '^(Write|Edit|MultiEdit|NotebookEdit|mcp__.*|ReadMcpResourceTool)$',
  },
  { event: 'PostToolUse', script: 'post-tool-use', matcher: '^(EnterWorktree|ExitWorktree)$' },
  { event: 'PreToolUse', script: 'pre-shell', matcher: 'Bash', filtered: true },
  { event: 'PostToolUse', script: 'post-shell', matcher: 'Bash', filtered: true },
  { event: 'PostToolUseFailure', script: 'post-shell', matcher: 'Bash', filtered: true },
  { event: 'SubagentStart', script: 'subagent-start' },
  { event: 'Stop', script: 'stop' },
  // Without a timeout the client kills this hook after 1.5 s, which can be in the middle of a carry.
  { event: 'SessionEnd', script: 'session-end', timeout: 60 },
];

/** `commandFor` gives the shell command that runs a script. */
export function hookSettings(commandFor: (script: string) => string, filters: string[]): HookSettings {
  const settings: HookSettings = {};
  for (const { event, script, matcher, filtered, timeout } of HOOKS) {
    const hook = { type: 'command' as const, command: commandFor(script), ...(timeout && { timeout }) };
    const hooks = filtered
      ? filters.map((filter) => ({ ...hook, command: `${hook.command} ${shellWord(filter)}`, if: filter }))
      : [hook];
    if (hooks.length > 0) (settings[event] ??= []).push({ ...(matcher !== undefined && { matcher }), hooks });
  }
  return settings;
}
