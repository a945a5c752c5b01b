// Soon after it starts, Claude Code deletes the transcripts of every project that are older than its period.
import { join } from 'node:path';
import { setJson } from '../../../formats/json-edit.ts';
import { parseJsonObject, parseLine } from '../../../formats/json.ts';
import { refuseExternalWrites } from '../../../store/root-mark.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { makePrivateFolder, writeDurable } from '../../../system/durable.ts';
import { withFolderLock } from '../../../system/folder-lock.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes, readText } from '../../../system/read.ts';
import type { Cleanup, CleanupPeriod } from '../../contract/cleanup.ts';

const SETTING = 'cleanupPeriodDays';
const DEFAULT_DAYS = 30;

const userSettings = (root: Root): string => join(claudeFolder(root), 'settings.json');

/** With a value that is not valid, such as 0, the client deletes nothing. */
function periodIn(file: string): CleanupPeriod | undefined {
  const days = parseLine(readBytes(file, LIMITS.configFile)?.toString() ?? '')?.[SETTING];
  return days === undefined
    ? undefined
    : { file, days: typeof days === 'number' && days > 0 ? days : Infinity };
}

function keep(root: Root, days: number): boolean {
  const file = userSettings(root);
  makePrivateFolder(claudeFolder(root));
  return withFolderLock(file, () => {
    const text = readText(file, LIMITS.configFile) ?? '';
    const present = parseJsonObject(text, file)[SETTING];
    const wanted = Math.max(days, Number(present) || 0);
    if (present === wanted) return false;
    refuseExternalWrites(root, [file]);
    writeDurable(file, setJson(text, [SETTING], wanted));
    return true;
  });
}

export const cleanup: Cleanup = {
  client: 'Claude Code',
  setting: SETTING,
  userPeriod: (root) => periodIn(userSettings(root)) ?? { file: userSettings(root), days: DEFAULT_DAYS },
  projectPeriod: (folder) =>
    periodIn(join(folder, '.claude/settings.local.json')) ?? periodIn(join(folder, '.claude/settings.json')),
  lastUsedMs: ({ modifiedMs }) => modifiedMs,
  keep,
};
