#!/usr/bin/env node
import { checkStaged, REFUSED_STATUS } from '../lib/commits/check.ts';
import { describeCheck } from '../lib/commits/report.ts';
import { runGitHook, say } from './support/git-hook.ts';

runGitHook(({ root, place }) => {
  const { warnings, refusal } = describeCheck(root, place.cwd, checkStaged(root, place));
  if (refusal) process.exitCode = REFUSED_STATUS;
  for (const warning of warnings) say(`warning: ${warning}`);
  if (refusal) say(refusal);
});
