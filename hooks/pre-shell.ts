#!/usr/bin/env node
import { recordCallerCwd } from './support/record.ts';
import { runHook } from './support/run.ts';
import { selectedShellCall } from './support/shell.ts';

runHook(recordCallerCwd, async (hook) => {
  const { call, notice } = selectedShellCall(hook);
  if (!call) return { notice };
  const { beginShellCall } = await import('../lib/ledger/shell-call.ts');
  const objection = beginShellCall(hook.root, call);
  return { notice, permission: objection && { ...objection, reason: `rootbound: ${objection.reason}` } };
});
