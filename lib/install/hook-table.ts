// The one list of Claude Code hooks. The user's settings and the plugin's hooks.json are both made from it.
import { shellFilters } from '../ledger/shell-rules.ts';
import { shellWord } from '../system/text.ts';

interface HookEntry {
  event: string;
  /** The name of a script in hooks/. */
  script: string;
  matcher?: string;
  /** Registered once for each shell filter, so that ordinary commands start no process. */
  filtered?: true;
}

export interface HookGroup {
  matcher?: string;
  hooks: { type: 'command'; command: string; if?: string }[];
}

/** Groups by the name of their event, as under "hooks" in a settings file. */
export type HookSettings = Record<string, HookGroup[]>;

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
  { event: 'SessionEnd', script: 'session-end' },
];

export const HOOK_SCRIPTS: string[] = [...new Set(HOOKS.map(({ script }) => script))];

/** `commandFor` gives the shell command that runs a script. */
export function hookSettings(commandFor: (script: string) => string, filters: string[]): HookSettings {
  const settings: HookSettings = {};
  for (const { event, script, matcher, filtered } of HOOKS) {
    const hook = { type: 'command' as const, command: commandFor(script) };
    const hooks = filtered
      ? filters.map((filter) => ({ ...hook, command: `${hook.command} ${shellWord(filter)}`, if: filter }))
      : [hook];
    if (hooks.length > 0) (settings[event] ??= []).push({ ...(matcher !== undefined && { matcher }), hooks });
  }
  return settings;
}

/** The content of hooks/hooks.json. */
export const pluginHooks = (): { hooks: HookSettings } => ({
  hooks: hookSettings(
    (script) => `exec node "\${CLAUDE_PLUGIN_ROOT}/dist/hooks/${script}.cjs"`,
    shellFilters(),
  ),
});
