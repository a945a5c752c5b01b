// At each start, Gemini CLI deletes that folder's sessions that are older than its period, by the dates in them.
import { join } from 'node:path';
import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { nodeAt, removeJson, setJson } from '../../../formats/json-edit.ts';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import { refuseExternalWrites } from '../../../store/root-mark.ts';
import type { Root } from '../../../store/root.ts';
import { writeDurable } from '../../../system/durable.ts';
import { isFolder } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes, readText } from '../../../system/read.ts';
import { Refusal, unlessMissing } from '../../../system/refusal.ts';
import type { Cleanup, CleanupPeriod } from '../../contract/cleanup.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { geminiFolder, userSettingsFile } from '../home.ts';
import { isOneObject, lastSetting, oneObjectAsLines } from './chat.ts';

const SETTING = ['general', 'sessionRetention'];
const MAX_AGE = [...SETTING, 'maxAge'];
const DEFAULT_DAYS = 30;
const DAYS_IN: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };

/** The client allows comments in its settings. */
function retentionIn(text: string, errors: ParseError[] = []): Line {
  const settings: unknown = parse(text.replace(/^\uFEFF/, ' '), errors, { allowEmptyContent: true });
  return recordField(recordField(recordField(settings).general).sessionRetention);
}

/** With an age that is not valid, or under a day, the client deletes nothing. */
function daysIn({ enabled, maxAge }: Line): number | undefined {
  if (enabled === false) return Infinity;
  if (maxAge === undefined) return undefined;
  const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(textField(maxAge) ?? '') ?? [];
  const days = Number(count) * (DAYS_IN[unit] ?? 0);
  return days >= 1 ? Math.floor(days) : Infinity;
}

function periodIn(file: string): CleanupPeriod | undefined {
  const retention = retentionIn(readBytes(file, LIMITS.configFile)?.toString() ?? '');
  const days = daysIn(retention);
  return days === undefined ? undefined : { file, days, written: textField(retention.maxAge) };
}

function editSettings(root: Root, edit: (text: string, days: number) => string): boolean {
  const file = userSettingsFile(root);
  const [before, errors]: [string, ParseError[]] = [readText(file, LIMITS.configFile) ?? '', []];
  const days = daysIn(retentionIn(before, errors)) ?? DEFAULT_DAYS;
  if (errors[0]) {
    const line = before.slice(0, errors[0].offset).split('\n').length;
    throw new Refusal(`${file} is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`);
  }
  const after = days === Infinity ? before : edit(before, days);
  if (after === before) return false;
  refuseExternalWrites(root, [file]);
  return writeDurable(file, after);
}

/** Removes a key, and the objects around it that held nothing else. */
function removeWithHolders(text: string, path: string[]): string {
  const [after, holder] = [removeJson(text, path), path.slice(0, -1)];
  const node = holder.length > 0 ? nodeAt(after, holder) : undefined;
  const isEmpty = node !== undefined && /^\{\s*\}$/.test(after.slice(node.offset, node.offset + node.length));
  return isEmpty ? removeWithHolders(after, holder) : after;
}

export const lastUpdatedMs = (transcript: string): number =>
  Date.parse(
    textField(
      isOneObject(transcript)
        ? oneObjectAsLines(transcript)[0]?.lastUpdated
        : withOpenFile(transcript, (file) => lastSetting(file, 'lastUpdated')),
    ) ?? '',
  );

export const cleanup: Cleanup = {
  client: 'Gemini CLI',
  setting: MAX_AGE.join('.'),
  defaultDays: DEFAULT_DAYS,
  userPeriod: (root) =>
    isFolder(geminiFolder(root))
      ? (periodIn(userSettingsFile(root)) ?? {
          file: userSettingsFile(root),
          days: DEFAULT_DAYS,
          isDefault: true,
        })
      : undefined,
  projectPeriod: (folder) => periodIn(join(folder, '.gemini', 'settings.json')),
  isPerFolder: true,
  lastUsedMs: ({ transcript, modifiedMs }: Session) =>
    unlessMissing(() => lastUpdatedMs(transcript)) || modifiedMs,
  keep: (root, days) =>
    editSettings(root, (text, present) => (present < days ? setJson(text, MAX_AGE, `${days}d`) : text)),
  liftOtherLimits: (root) => editSettings(root, (text) => removeJson(text, [...SETTING, 'maxCount'])),
  reset: (root) => void editSettings(root, (text) => removeWithHolders(text, MAX_AGE)),
};
