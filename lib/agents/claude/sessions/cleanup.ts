// Soon after it starts, Claude Code deletes the transcripts of every project that are older than its period.
import { join } from 'node:path';
import { removeJson, setJson } from '../../../formats/json-edit.ts';
import { parseLine } from '../../../formats/json.ts';
import { refuseExternalWrites } from '../../../store/root-mark.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { makePrivateFolder } from '../../../system/durable.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import type { Cleanup, CleanupPeriod } from '../../contract/cleanup.ts';
import { settingsFile } from '../settings.ts';
import { editJsonUnderLock } from '../state-file.ts';

const SETTING = 'cleanupPeriodDays';
const DEFAULT_DAYS = 30;

/** With a value that is not valid, such as 0, the client deletes nothing. */
function periodIn(file: string): CleanupPeriod | undefined {
  const days = parseLine(readBytes(file, LIMITS.configFile)?.toString() ?? '')?.[SETTING];
  return days === undefined
    ? undefined
    : { file, days: typeof days === 'number' && days > 0 ? days : Infinity };
}

function editSettings(root: Root, edit: (text: string, present: unknown) => string): boolean {
  refuseExternalWrites(root, [settingsFile(root)]);
  makePrivateFolder(claudeFolder(root));
  return editJsonUnderLock(settingsFile(root), (text, settings) => edit(text, settings[SETTING]));
}

const keep = (root: Root, days: number): boolean =>
  editSettings(root, (text, present) => {
    const wanted = Math.max(days, Number(present) || 0);
    return present === wanted ? text : setJson(text, [SETTING], wanted);
  });

export const cleanup: Cleanup = {
  client: 'Claude Code',
  setting: SETTING,
  defaultDays: DEFAULT_DAYS,
  userPeriod: (root) =>
    periodIn(settingsFile(root)) ?? { file: settingsFile(root), days: DEFAULT_DAYS, isDefault: true },
  projectPeriod: (folder) =>
    periodIn(join(folder, '.claude/settings.local.json')) ?? periodIn(join(folder, '.claude/settings.json')),
  lastUsedMs: ({ modifiedMs }) => modifiedMs,
  keep,
  reset: (root) => void editSettings(root, (text) => removeJson(text, [SETTING])),
};
