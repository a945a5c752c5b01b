import { isAbsolute } from 'node:path';
import type { ShellCall } from '../../lib/ledger/shell-call.ts';
import { selectCommand } from '../../lib/ledger/shell-rules.ts';
import { type Config, readConfig } from '../../lib/store/config.ts';
import { describeError } from '../../lib/system/refusal.ts';
import type { HookCall } from './run.ts';

/** The hook's call, if it needs a slot. A config that cannot be read leaves the default rules in force. */
export function selectedShellCall({ root, payload, origin, client, args }: HookCall): {
  call?: ShellCall | undefined;
  notice?: string | undefined;
} {
  const { toolName, toolInput, toolUseId: callId, sessionId, agentId, cwd } = payload;
  const { command } = toolInput;
  if (toolName !== 'Bash' || typeof command !== 'string' || callId === '' || !isAbsolute(cwd)) return {};
  let config: Config | undefined;
  let notice: string | undefined;
  try {
    config = readConfig(root, cwd);
  } catch (error) {
    notice = `rootbound: ${describeError(error)}`;
  }
  const selected = selectCommand(command, config);
  const entry = [origin, import.meta.dirname, ...args].join('\0');
  const call = selected && {
    ...selected,
    command,
    cwd,
    callId,
    caller: { sessionId, agentId },
    client,
    entry,
  };
  return { call, notice };
}
