#!/usr/bin/env node
import { checkCopy } from '../lib/routing/copy-guard.ts';
import { recordCallerCwd } from './support/record.ts';
import { type HookPart, runHook } from './support/run.ts';

const guardCopy: HookPart = ({ root, payload: { cwd, transcript } }) => {
  const launchFolder = root.env.CLAUDE_PROJECT_DIR ?? cwd;
  if (!launchFolder.startsWith('/') || !cwd.startsWith('/')) return {};
  return { block: checkCopy(root, { launchFolder, cwd, transcript }) };
};

runHook(recordCallerCwd, guardCopy);
