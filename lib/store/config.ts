// The settings. Reading them never fails: what cannot be read takes its default, with a warning.
import { join } from 'node:path';
import ms from 'ms';
import { findCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { isRecord, readJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { exists } from '../system/files.ts';
import { LIMITS } from '../system/limits.ts';
import { describeError } from '../system/refusal.ts';
import { type Root, statePath } from './root.ts';

export const PROJECT_CONFIG = '.rootbound.json';

export const userConfigFile = (root: Root): string => statePath(root, 'config.json');

/** docs/reference/settings.md explains each setting. None of them names a program to run. */
interface Settings {
  editGuard: { mode: 'deny' | 'ask' | 'off'; allow: string[]; shell: boolean };
  /** With no `commands`, the ledger's own list applies. */
  once: { tools: string[]; commands?: string[] };
  carry: { removedWorktrees: boolean };
  commits: { allow: string[]; trailer: boolean };
  /** `keep` is in milliseconds, and `maxSize` in bytes. */
  saves: { enabled: boolean; keep: number; maxSize: number; exclude: string[] };
}

export interface Config extends Settings {
  /** Each names a file, and what could not be read in it. */
  warnings: string[];
  /** The file that gave each setting that is not at its default, by a key such as `editGuard.mode`. */
  sources: Record<string, string>;
}

const DAY_MS = 24 * 3_600_000;

const defaults = (): Config => ({
  editGuard: { mode: 'deny', allow: [], shell: true },
  once: { tools: [] },
  carry: { removedWorktrees: true },
  commits: { allow: [], trailer: false },
  saves: { enabled: true, keep: 14 * DAY_MS, maxSize: 1e9, exclude: [] },
  warnings: [],
  sources: {},
});

interface Setting<T> {
  expected: string;
  /** Undefined for a wrong value. */
  read(value: unknown): T | undefined;
}

const flag: Setting<boolean> = {
  expected: 'true or false',
  read: (value) => (typeof value === 'boolean' ? value : undefined),
};

const words: Setting<string[]> = {
  expected: 'a list of texts, none of them empty',
  read: (value) =>
    Array.isArray(value) && value.every((word) => typeof word === 'string' && word) ? value : undefined,
};

const mode: Setting<Settings['editGuard']['mode']> = {
  expected: '"deny", "ask" or "off"',
  read: (value) => (['deny', 'ask', 'off'] as const).find((known) => known === value),
};

const positive = (amount: number | undefined): number | undefined =>
  amount && amount > 0 ? amount : undefined;

const duration: Setting<number> = {
  expected: 'a number of days, or a duration such as "14d" or "36h"',
  read(value) {
    if (typeof value === 'number') return positive(value * DAY_MS);
    return typeof value === 'string' && /[a-z]$/i.test(value)
      ? positive(ms(value as ms.StringValue))
      : undefined;
  },
};

const size: Setting<number> = {
  expected: 'a number of bytes, or a size such as "500MB" or "2GB"',
  read(value) {
    if (typeof value !== 'string') return typeof value === 'number' ? positive(value) : undefined;
    const [, amount, prefix = '', binary] =
      /^([\d.]+) ?(?:([kmgt])(i)?b?|b)$/.exec(value.toLowerCase()) ?? [];
    return positive(
      Math.round(Number(amount) * (binary ? 1024 : 1000) ** ['', 'k', 'm', 'g', 't'].indexOf(prefix)),
    );
  },
};

const SETTINGS: {
  [Group in keyof Settings]: { [Key in keyof Settings[Group]]-?: Setting<Settings[Group][Key]> };
} = {
  editGuard: { mode, allow: words, shell: flag },
  once: { tools: words, commands: words },
  carry: { removedWorktrees: flag },
  commits: { allow: words, trailer: flag },
  saves: { enabled: flag, keep: duration, maxSize: size, exclude: words },
};

function readStored(file: string, warnings: string[]): Record<string, unknown> {
  try {
    const { version, ...stored } = readJsonObject(file, LIMITS.configFile) ?? {};
    refuseNewerVersion(version, 1, file);
    if (version !== undefined && version !== 1)
      warnings.push(`${file}: "version" must be 1, and is ignored.`);
    return stored;
  } catch (error) {
    warnings.push(`${describeError(error).replace(/\.?$/, '.')} Its settings take their defaults.`);
    return {};
  }
}

function applyFile(config: Config, file: string): void {
  const warnUnknown = (key: string): number =>
    config.warnings.push(
      `${file}: "${key}" is not a known key. It is ignored, and what it was to set takes its default.`,
    );
  const warnWrong = (key: string, expected: string, value: unknown): number =>
    config.warnings.push(
      `${file}: "${key}" must be ${expected}, not ${JSON.stringify(value).slice(0, 80)}. It takes its default.`,
    );
  for (const [name, values] of Object.entries(readStored(file, config.warnings))) {
    const group = name as keyof Settings;
    if (!Object.hasOwn(SETTINGS, group)) warnUnknown(group);
    else if (!isRecord(values)) warnWrong(group, 'an object', values);
    else {
      const known = new Map<string, Setting<unknown>>(Object.entries(SETTINGS[group]));
      for (const [key, given] of Object.entries(values)) {
        const setting = known.get(key);
        const value = setting?.read(given);
        if (!setting) warnUnknown(`${group}.${key}`);
        else if (value === undefined) warnWrong(`${group}.${key}`, setting.expected, given);
        else {
          Object.assign(config[group], { [key]: value });
          config.sources[`${group}.${key}`] = file;
        }
      }
    }
  }
}

function readFiles(...files: string[]): Config {
  const config = defaults();
  for (const file of files) applyFile(config, file);
  return config;
}

/** The root's settings, overridden key by key by those of the project that `folder` is in. */
export function readConfig(root: Root, folder?: string): Config {
  if (folder === undefined) return readFiles(userConfigFile(root));
  const checkout = findCheckout(folder);
  return readConfigAt(root, checkout?.path ?? folder, checkout && repositoryOf(checkout).path);
}

/** The same from a checkout's top. Its own file counts, else main's, since an untracked one is in no worktree. */
export function readConfigAt(root: Root, top: string, main = top): Config {
  const own = join(top, PROJECT_CONFIG);
  return readFiles(userConfigFile(root), exists(own) ? own : join(main, PROJECT_CONFIG));
}
