// How a path is written in each kind of Claude Code setting.
import { relative } from 'node:path';
import picomatch from 'picomatch';
import { type JsonPath, mapStrings, valueAt } from '../../../formats/json-strings.ts';
import { contains } from '../../../paths/containment.ts';
import { inShell, mentionFinder, newSpelling, replaceMentions } from '../../../paths/mentions.ts';
import { type Shift, shiftedJson } from '../../../paths/shift.ts';
import { isWindowsPath } from '../../../paths/windows.ts';
import { recordField } from '../../shared/transcripts/fields.ts';

export const isRule = (path: JsonPath): boolean =>
  typeof path.at(-1) === 'number' && ['allow', 'ask', 'deny', 'allowedTools'].includes(String(path.at(-2)));

/** These rules hold a gitignore pattern, in which an absolute path starts with two slashes. */
const FILE_RULE = /^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep|Cd)\(/;

const asPattern = (path: string): string => path.replace(/[*?[\]()]/g, '\\$&');

function isShellText(settings: unknown, path: JsonPath): boolean {
  const [holder, key] = [valueAt(settings, path.slice(0, -1)), path.at(-1)];
  if (key === 'command') return !('args' in recordField(holder)) && !path.includes('mcpServers');
  if (typeof key === 'string') return /(Helper|Refresh|Export)$/.test(key);
  return path.at(-2) === 'args' && /^-l?c$/.test(String(valueAt(holder, [(key ?? 0) - 1])));
}

/** For an element of `args`: its program, and the arguments before it. */
function wordsBefore(settings: unknown, path: JsonPath): unknown[] {
  const { command, args } = path.at(-2) === 'args' ? recordField(valueAt(settings, path.slice(0, -2))) : {};
  return Array.isArray(args) ? [command, ...args.slice(0, Number(path.at(-1)))] : [];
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
    const mentions = find(text, wordsBefore(settings, path));
    if (mentions.length === 0) return shiftedJson(fromWindows, text);
    const isFileRule = isRule(path) && FILE_RULE.test(text);
    const isShell = isShellText(settings, path);
    return replaceMentions(text, mentions, (mention) => {
      if (isShell) return newSpelling(mention, home, (to) => inShell(text.slice(0, mention.start), to));
      if (!isFileRule) return newSpelling(mention, home);
      const pattern = newSpelling(mention, home, asPattern);
      return mention.home && pattern.startsWith('/') ? `/${pattern}` : pattern;
    });
  };
}

/** Some settings, or a part of them under its own key, with every path shifted. */
export const shiftedSettings = <T>(shifter: SettingShifter, settings: T): T =>
  mapStrings(settings, (text, path) => shifter(text, path, settings));

const namesOf = (path: string): string[] => path.split('/').filter(Boolean);

/** What is left of a pattern below a folder, for each way in which its start can match that folder. */
function restsBelow([part, ...parts]: string[], [name, ...names]: string[]): string[] {
  if (name === undefined) return [[part, ...parts].join('/')];
  if (part === '**') return [...restsBelow([part, ...parts], names), ...restsBelow(parts, [name, ...names])];
  return part !== undefined && picomatch.isMatch(name, part, { dot: true }) ? restsBelow(parts, names) : [];
}

/** A rule with a wildcard is about other folders too, so it stays. These say the same of the new paths. */
export function ruleTwins(
  rule: string,
  isRestriction: boolean,
  shifts: Shift[],
  home: string | undefined,
): string[] {
  if (!/[*?[{]/.test(rule)) return [];
  const mentions = mentionFinder(shifts, home, ['folder', 'pattern'])(rule);
  const isNamed = mentions.some(({ kind }) => kind === 'pattern');
  if (!FILE_RULE.test(rule))
    return isNamed ? [replaceMentions(rule, mentions, (mention) => newSpelling(mention, home))] : [];
  const [, tool, start, path = ''] = /^(\w+)\((\/\/|~\/)(.*)\)$/s.exec(rule) ?? [];
  if (!start || !(isNamed || (isRestriction && mentions.length === 0))) return [];
  const pattern = namesOf(start === '~/' ? `${asPattern(home ?? '')}/${path}` : path);
  return shifts.flatMap(({ from, to }) => {
    const covered = restsBelow(pattern, namesOf(to));
    const isFromHome = start === '~/' && home !== undefined && contains(home, to);
    const top = isFromHome ? `~/${asPattern(relative(home, to))}` : `/${asPattern(to)}`;
    // A rule for all that lies in some place, such as `//archive/**`, is about that place and not the project.
    return restsBelow(pattern, namesOf(from))
      .filter((rest) => !covered.includes(rest) && (isNamed || /[^*/]/.test(rest)))
      .map((rest) => `${tool}(${top}${rest && `/${rest}`})`);
  });
}
