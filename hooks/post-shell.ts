#!/usr/bin/env node
import { recordCallerCwd } from './support/record.ts';
import { runHook } from './support/run.ts';
import { selectedShellCall } from './support/shell.ts';

runHook(recordCallerCwd, async (hook) => {
  const { call } = selectedShellCall(hook);
  if (!call) return;
  const { event, raw } = hook.payload;
  const failure = raw.is_interrupt === true ? { interrupted: true } : raw.error;
  const { endShellCall } = await import('../lib/ledger/shell-call.ts');
  endShellCall(hook.root, call, event === 'PostToolUseFailure' ? failure : (raw.tool_response ?? {}));
});
