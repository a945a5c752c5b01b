// Paths in Claude Code's settings, its plugins and the user's servers.
import { join } from 'node:path';
import { type JsonPath, stringsIn, valueAt } from '../../../formats/json-strings.ts';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { claudeFolder, namedFolder, type Root } from '../../../store/root.ts';
import { type JsonEdit, stringEdits } from '../../../writes/json-edits.ts';
import { blocksOf, recordField, textField } from '../../shared/transcripts/fields.ts';
import { type JsonFile, planJsonEdits } from '../../shared/json-file.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { settingsFile } from '../settings.ts';
import { claudeStateFile } from '../state-file.ts';
import { type SettingShifter, settingShifter } from './setting-paths.ts';

interface Shifters {
  /** By every shift. A restriction needs no trust. */
  all: SettingShifter;
  /** By the trusted moves that leave the old path free. */
  moving: SettingShifter;
  /** For all that is no restriction. A copy's own file may follow the copy. */
  others: SettingShifter;
}

/** A rule that denies or asks, or a path that the sandbox closes. */
const isRestriction = (path: JsonPath): boolean =>
  typeof path.at(-1) === 'number' &&
  /^(permissions\.(deny|ask)|sandbox\..*\.deny\w*)$/.test(path.slice(0, -1).join('.'));

/** A restriction is taken off the old path only by a trusted move. Otherwise it gets a twin for the new path. */
function carrySettingsFile({ draft }: CarryOrder, place: JsonFile, { all, moving, others }: Shifters): void {
  planJsonEdits(draft, place, (json, text) => {
    const isListed = (rule: string, path: JsonPath): boolean =>
      (valueAt(json, path.slice(0, -1)) as unknown[]).includes(rule);
    const changed = (value: string, path: JsonPath): string => {
      if (!isRestriction(path)) return others(value, path, json);
      const moved = moving(value, path, json);
      return isListed(moved, path) ? value : moved;
    };
    const twins = stringsIn(json).flatMap(({ text: rule, path }): JsonEdit[] => {
      const value = isRestriction(path) ? all(rule, path, json) : rule;
      const isThere = value === rule || value === changed(rule, path) || isListed(value, path);
      return isThere ? [] : [{ kind: 'push', path: path.slice(0, -1), value }];
    });
    return [...stringEdits(text, changed), ...twins];
  });
}

const pluginsFolder = (root: Root): string =>
  root.env.CLAUDE_CODE_PLUGIN_CACHE_DIR
    ? namedFolder(root.env.CLAUDE_CODE_PLUGIN_CACHE_DIR, root.env)
    : join(claudeFolder(root), 'plugins');

/** A plugin runs programs, so its entry follows only a trusted shift. */
function pluginsForCopies({ shifts, vacates }: CarryOrder, installed: unknown): JsonEdit[] {
  return Object.entries(recordField(installed)).flatMap(([name, list]) =>
    blocksOf(list).flatMap((entry, _, entries): JsonEdit[] => {
      const from = textField(entry.projectPath) ?? '';
      const [shift, projectPath] = [shiftOf(shifts, from), shifted(shifts, from)];
      const isThere = entries.some(
        (other) => other.projectPath === projectPath && other.scope === entry.scope,
      );
      if (!shift?.trusted || vacates(shift) || isThere) return [];
      return [{ kind: 'push', path: ['plugins', name], value: { ...entry, projectPath } }];
    }),
  );
}

export function carrySettings(order: CarryOrder): void {
  const { root, draft } = order;
  const shifts = order.shifts.filter(({ removed }) => !removed);
  if (shifts.length === 0) return;
  const trusted = shifts.filter((shift) => shift.trusted);
  const [all, own, moving] = [shifts, trusted, trusted.filter(order.vacates)].map((some) =>
    settingShifter(some, root.env.HOME),
  ) as [SettingShifter, SettingShifter, SettingShifter];

  carrySettingsFile(order, { file: settingsFile(root), locked: true }, { all, moving, others: moving });
  for (const { isShared, ...place } of order.projectFiles('.claude/settings.local.json'))
    carrySettingsFile(order, place, { all, moving, others: isShared ? moving : own });

  planJsonEdits(draft, { file: claudeStateFile(root), locked: true }, (json, text) =>
    stringEdits(text, (value, path) =>
      path[0] === 'mcpServers' || path[0] === 'githubRepoPaths' ? moving(value, path, json) : value,
    ),
  );
  for (const name of ['installed_plugins.json', 'known_marketplaces.json']) {
    planJsonEdits(draft, { file: join(pluginsFolder(root), name) }, (json, text) => [
      ...stringEdits(text, (value, path) => moving(value, path, json)),
      ...pluginsForCopies(order, json.plugins),
    ]);
  }
}
