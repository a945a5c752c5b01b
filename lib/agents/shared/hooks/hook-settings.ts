// Puts rootbound's hooks into the text of a settings file, or takes them out. Every other byte stays.
// Several clients share this shape of file.
import { isDeepStrictEqual } from 'node:util';
import { stripComments } from 'jsonc-parser';
import { removeJson, setJson } from '../../../formats/json-edit.ts';
import { isRecord, parseJsonObject } from '../../../formats/json.ts';
import { Refusal } from '../../../system/refusal.ts';

interface HookGroup {
  matcher?: string;
  hooks: { type: 'command'; command: string; if?: string; timeout?: number }[];
}

/** Groups by the name of their event, as under "hooks" in a settings file. */
export type HookSettings = Record<string, HookGroup[]>;

/** What `uninstall` needs in order to give a settings file back as it was. */
export interface SettingsAsFound {
  /** The text of a file that held no settings, or null if there was no file. */
  blank?: string | null | undefined;
  /** "hooks", and the events under it, if the user had them already. */
  keys: string[];
  /** The outermost folder that had to be made for the file. */
  madeFolder?: string | undefined;
}

/** Each form of the command that `init` writes or once wrote, for any root. A user's own use of the launcher is neither. */
const OWN_COMMAND =
  /^(ROOTBOUND_ROOT=.+ )?exec .*\/rootbound\/bin\/hook['"]? [a-z-]+( --agent=[a-z-]+| --gate)?( '.+'| 2>\/dev\/null)?$/s;

export const isOwnHook = (hook: unknown): hook is HookGroup['hooks'][number] =>
  isRecord(hook) && typeof hook.command === 'string' && OWN_COMMAND.test(hook.command);

const hooksOf = (group: unknown): unknown[] =>
  isRecord(group) && Array.isArray(group.hooks) ? group.hooks : [];

const parseSettings = (text: string, file: string): Record<string, unknown> =>
  parseJsonObject(stripComments(text, ' '), file);

function eventsIn(text: string, file: string): Record<string, unknown> {
  const { hooks = {} } = parseSettings(text, file);
  if (!isRecord(hooks)) throw new Refusal(`${file}: "hooks" must be an object.`);
  return hooks;
}

/** The groups that hold rootbound's hooks, less any hook of the user's in them. */
export function ownHooks(text: string, file: string): HookSettings {
  const entries = Object.entries(eventsIn(text, file)).map(([event, groups]): [string, HookGroup[]] => [
    event,
    (Array.isArray(groups) ? groups : [])
      .map((group: object) => ({ ...group, hooks: hooksOf(group).filter(isOwnHook) }))
      .filter(({ hooks }) => hooks.length > 0),
  ]);
  return Object.fromEntries(entries.filter(([, groups]) => groups.length > 0));
}

export function settingsAsFound(text: string | undefined, file: string): SettingsAsFound {
  const settings = parseSettings(text ?? '', file);
  if (Object.keys(settings).length === 0) return { blank: text ?? null, keys: [] };
  return { keys: settings.hooks === undefined ? [] : ['hooks', ...Object.keys(eventsIn(text ?? '', file))] };
}

function removeOwn(original: string, event: string, groups: unknown[]): string {
  let text = original;
  for (const [index, group] of [...groups.entries()].reverse()) {
    const own = hooksOf(group).flatMap((hook, position) => (isOwnHook(hook) ? [position] : []));
    if (own.length === 0) continue;
    if (own.length === hooksOf(group).length) text = removeJson(text, ['hooks', event, index]);
    else
      for (const position of own.reverse())
        text = removeJson(text, ['hooks', event, index, 'hooks', position]);
  }
  return text;
}

/** Makes rootbound's hooks exactly `wanted`. Of what that leaves empty, only the user's own `keys` stay. */
export function withHooks(original: string, file: string, wanted: HookSettings, keys: string[]): string {
  const present = ownHooks(original, file);
  let text = original;
  const groupsOf = (event: string): unknown[] => {
    const { [event]: groups = [] } = eventsIn(text, file);
    if (!Array.isArray(groups)) throw new Refusal(`${file}: "hooks.${event}" must be a list.`);
    return groups;
  };
  for (const event of new Set([...Object.keys(wanted), ...Object.keys(present)])) {
    if (isDeepStrictEqual(present[event], wanted[event])) continue;
    text = removeOwn(text, event, groupsOf(event));
    for (const group of wanted[event] ?? [])
      text = setJson(text, ['hooks', event, groupsOf(event).length], group);
    if (groupsOf(event).length === 0 && !keys.includes(event)) text = removeJson(text, ['hooks', event]);
  }
  const emptied = text !== original && Object.keys(eventsIn(text, file)).length === 0;
  if (emptied && !keys.includes('hooks')) text = removeJson(text, ['hooks']);
  // Of a key that is written twice the client reads the last, and an edit reaches the first.
  if (!isDeepStrictEqual(ownHooks(text, file), wanted)) {
    throw new Refusal(`${file} has "hooks", or a key under it, twice. Merge the two.`);
  }
  return text;
}
