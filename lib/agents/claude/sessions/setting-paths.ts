// How a path is written in each kind of Claude Code setting.
import { type JsonPath, mapStrings, valueAt } from '../../../formats/json-strings.ts';
import { inShell, mentionFinder, newSpelling, replaceMentions } from '../../../paths/mentions.ts';
import { type Shift, shiftedJson } from '../../../paths/shift.ts';
import { isWindowsPath } from '../../../paths/windows.ts';
import { recordField } from '../../shared/transcripts/fields.ts';

const RULE_LISTS = ['allow', 'ask', 'deny', 'allowedTools'];

/** These rules hold a gitignore pattern, in which an absolute path starts with two slashes. */
const FILE_RULE = /^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep|Cd)\(/;

function isShellText(settings: unknown, path: JsonPath): boolean {
  const [holder, key] = [valueAt(settings, path.slice(0, -1)), path.at(-1)];
  if (key === 'command') return !('args' in recordField(holder)) && !path.includes('mcpServers');
  if (typeof key === 'string') return /(Helper|Refresh|Export)$/.test(key);
  return path.at(-2) === 'args' && /^-l?c$/.test(String(valueAt(holder, [(key ?? 0) - 1])));
}

/** Gives the string at `path` of some settings as it must read after the shifts. */
export type SettingShifter = (text: string, path: JsonPath, settings: unknown) => string;

export function settingShifter(shifts: Shift[], home: string | undefined): SettingShifter {
  const fromWindows = shifts.filter(({ from }) => isWindowsPath(from));
  const find = mentionFinder(
    shifts.filter((shift) => !fromWindows.includes(shift)),
    home,
  );
  return (text, path, settings) => {
    const mentions = find(text);
    if (mentions.length === 0) return shiftedJson(fromWindows, text);
    const isFileRule = RULE_LISTS.includes(String(path.at(-2))) && FILE_RULE.test(text);
    const isShell = isShellText(settings, path);
    return replaceMentions(text, mentions, (mention) => {
      if (isShell) return newSpelling(mention, home, (to) => inShell(text.slice(0, mention.start), to));
      if (!isFileRule) return newSpelling(mention, home);
      const pattern = newSpelling(mention, home, (to) => to.replace(/[*?[\]()]/g, '\\$&'));
      return mention.home && pattern.startsWith('/') ? `/${pattern}` : pattern;
    });
  };
}

/** Some settings, or a part of them under its own key, with every path shifted. */
export const shiftedSettings = <T>(shifter: SettingShifter, settings: T): T =>
  mapStrings(settings, (text, path) => shifter(text, path, settings));
