import { carriesUpkeep, removedWorktreesUpkeep } from './carries.ts';
import { cleanupUpkeep } from './cleanup.ts';
import { gitHooksUpkeep } from './git-hooks.ts';
import { configUpkeep } from './guard.ts';
import { codeIndexUpkeep } from './code-index.ts';
import { hooksUpkeep, launcherUpkeep } from './install.ts';
import { otherCheckoutsUpkeep } from './other-checkouts.ts';
import { recordsUpkeep } from './records.ts';
import { registryUpkeep } from './registry.ts';
import { residueUpkeep } from './residue.ts';
import { savesUpkeep } from './saves.ts';
import { serversUpkeep } from './servers.ts';
import { rootUpkeep, sessionsUpkeep } from './sessions.ts';
import { slotsUpkeep } from './slots.ts';
import type { Upkeep } from './types.ts';
import { uncheckedCommitsUpkeep } from './unchecked-commits.ts';

/** Every part of `status` and `prune`, in the order shown, under the topic by which its failure is reported. */
export const UPKEEP: Record<string, Upkeep> = {
  root: rootUpkeep,
  launcher: launcherUpkeep,
  hooks: hooksUpkeep,
  config: configUpkeep,
  'save points': savesUpkeep,
  'git hooks': gitHooksUpkeep,
  'unchecked commits': uncheckedCommitsUpkeep,
  servers: serversUpkeep,
  'code index': codeIndexUpkeep,
  'borrowed code': otherCheckoutsUpkeep,
  sessions: sessionsUpkeep,
  residue: residueUpkeep,
  'clean-up': cleanupUpkeep,
  records: recordsUpkeep,
  slots: slotsUpkeep,
  carries: carriesUpkeep,
  // This needs the registry's rows of removed worktrees, which the next part drops.
  worktrees: removedWorktreesUpkeep,
  registry: registryUpkeep,
};
