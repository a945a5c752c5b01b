// Paths in Claude Code's settings, its plugins and the user's servers.
import { join } from 'node:path';
import { type JsonPath, stringsIn, valueAt } from '../../../formats/json-strings.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { claudeFolder, namedFolder, type Root } from '../../../store/root.ts';
import { type JsonEdit, stringEdits } from '../../../writes/json-edits.ts';
import { blocksOf, recordField, textField } from '../../shared/transcripts/fields.ts';
import { type JsonFile, planJsonEdits } from '../../shared/json-file.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { settingsFile } from '../settings.ts';
import { claudeStateFile } from '../state-file.ts';
import { isRule, ruleTwins, type SettingShifter, settingShifter } from './setting-paths.ts';

/** The shifts that each part of a settings file follows. */
interface Followed {
  /** Every shift. A restriction needs no trust. */
  all: Shift[];
  /** The trusted moves that leave the old path free. */
  moving: Shift[];
  /** For all that is no restriction. A copy's own file may follow the copy. */
  others: Shift[];
}

/** A rule that denies or asks, or a path that the sandbox closes. */
const isRestriction = (path: JsonPath): boolean =>
  typeof path.at(-1) === 'number' &&
  /^(permissions\.(deny|ask)|sandbox\..*\.deny\w*)$/.test(path.slice(0, -1).join('.'));

/** A restriction is taken off the old path only by a trusted move. Otherwise it gets a twin for the new path. */
function carrySettingsFile({ root, draft }: CarryOrder, place: JsonFile, followed: Followed): void {
  const { HOME } = root.env;
  planJsonEdits(draft, place, (json, text) => {
    const [all, moving, others] = [followed.all, followed.moving, followed.others].map((shifts) =>
      settingShifter(shifts, HOME),
    ) as [SettingShifter, SettingShifter, SettingShifter];
    const isListed = (rule: string, path: JsonPath): boolean =>
      (valueAt(json, path.slice(0, -1)) as unknown[]).includes(rule);
    const changed = (value: string, path: JsonPath): string => {
      if (!isRestriction(path)) return others(value, path, json);
      const moved = moving(value, path, json);
      return isListed(moved, path) ? value : moved;
    };
    const twins = stringsIn(json).flatMap(({ text: rule, path }): JsonEdit[] => {
      const isStrict = isRestriction(path);
      if (!isStrict && !isRule(path)) return [];
      const shifts = isStrict ? followed.all : followed.others;
      const wanted = [isStrict ? all(rule, path, json) : rule, ...ruleTwins(rule, isStrict, shifts, HOME)];
      return [...new Set(wanted)]
        .filter((value) => value !== changed(rule, path) && !isListed(value, path))
        .map((value) => ({ kind: 'push', path: path.slice(0, -1), value }));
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
  const followed = { all: shifts, moving: trusted.filter(order.vacates) };
  const moving = settingShifter(followed.moving, root.env.HOME);

  carrySettingsFile(
    order,
    { file: settingsFile(root), locked: true },
    { ...followed, others: followed.moving },
  );
  for (const { isShared, ...place } of order.projectFiles('.claude/settings.local.json'))
    carrySettingsFile(order, place, { ...followed, others: isShared ? followed.moving : trusted });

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
