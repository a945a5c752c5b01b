// Codex skips a hook, in silence, until the user has trusted it. That trust is only ever read here.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { parseJsonObject } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { blocksOf, recordField } from '../../shared/transcripts/fields.ts';
import { isOwnHook } from '../../shared/hooks/hook-settings.ts';
import type { HookObstacle } from '../../contract/hooks.ts';
import { readConfig, REQUIREMENTS_FILE } from '../config.ts';
import { codexHome } from '../sessions/store.ts';

export const hooksFile = (root: Root): string => join(codexHome(root), 'hooks.json');

const configFile = (root: Root): string => join(codexHome(root), 'config.toml');

interface ListedHook {
  event: string;
  matcher: unknown;
  hook: Line;
  /** Its entry in config.toml, which is keyed by the hook's position. */
  state: Line;
}

function listHooks(root: Root): ListedHook[] {
  const file = hooksFile(root);
  const events = recordField(parseJsonObject(readText(file, LIMITS.configFile) ?? '', file).hooks);
  const states = recordField(recordField(readConfig(configFile(root)).hooks).state);
  return Object.entries(events).flatMap(([name, groups]) => {
    const event = name.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return blocksOf(groups).flatMap(({ matcher, hooks }, group) =>
      blocksOf(hooks).map((hook, index) => ({
        event,
        matcher,
        hook,
        state: recordField(states[`${file}:${event}:${group}:${index}`]),
      })),
    );
  });
}

/** Codex hashes a hook with its defaults filled in, and its keys in this order. */
function isTrusted({ event, matcher, hook: { command, timeout = 600 }, state }: ListedHook): boolean {
  const identity = {
    event_name: event,
    hooks: [{ async: false, command, timeout, type: 'command' }],
    matcher,
  };
  return (
    state.trusted_hash === `sha256:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}`
  );
}

function hooksSetting(file: string): { file: string; enabled: unknown } {
  const features = recordField(readConfig(file).features);
  return { file, enabled: features.hooks ?? features.codex_hooks };
}

/** The first overrides the user's settings, and the second only gives their defaults. */
const MANAGED_CONFIG = '/etc/codex/managed_config.toml';
const SYSTEM_CONFIG = '/etc/codex/config.toml';

function managedObstacles(root: Root): HookObstacle[] {
  const obstacle = (key: string, file: string): HookObstacle => ({
    message:
      `"${key}" in the managed ${file} turns Codex's hooks off. ` +
      (file === SYSTEM_CONFIG
        ? `Set it to true in ${configFile(root)}.`
        : 'Only an administrator can change that.'),
    next: ['grep', '-HnE', 'hooks(_only)? *=', file],
  });
  if (readConfig(REQUIREMENTS_FILE).allow_managed_hooks_only === true)
    return [obstacle('allow_managed_hooks_only', REQUIREMENTS_FILE)];
  const deciding = [REQUIREMENTS_FILE, MANAGED_CONFIG, configFile(root), SYSTEM_CONFIG]
    .map(hooksSetting)
    .find(({ enabled }) => enabled !== undefined);
  const isOff = deciding?.enabled === false && deciding.file !== configFile(root);
  return isOff ? [obstacle('features.hooks', deciding.file)] : [];
}

export function hookObstacles(root: Root, folders: string[]): HookObstacle[] {
  const own = listHooks(root).filter(({ hook }) => isOwnHook(hook));
  if (own.length === 0) return [];
  const files = [configFile(root), ...folders.map((folder) => join(folder, '.codex', 'config.toml'))];
  const obstacles: HookObstacle[] = [...new Set(files)]
    .map(hooksSetting)
    .filter(({ enabled }) => enabled === false)
    .map(({ file }) => ({
      message: `"features.hooks" in ${file} turns Codex's hooks off. Take it out, or set it to true.`,
      next: ['grep', '-HnoE', 'hooks *= *false', file],
    }));
  if (readText(hooksFile(root), LIMITS.configFile)?.startsWith('\uFEFF')) {
    obstacles.push({
      message: `Codex cannot read ${hooksFile(root)}, which starts with a byte-order mark. Save it without one.`,
      next: ['od', '-c', '-N3', hooksFile(root)],
    });
  }
  const skipped = own.filter((listed) => !isTrusted(listed) || listed.state.enabled === false);
  if (skipped.length > 0) {
    const cause = skipped.every(isTrusted) ? 'turn them on' : 'trust them';
    obstacles.push({
      message: `Codex skips ${skipped.length} of rootbound's ${own.length} hooks until you ${cause}. Start it, and review them at its prompt or under /hooks.`,
      next: root.env.CODEX_HOME ? ['env', `CODEX_HOME=${codexHome(root)}`, 'codex'] : ['codex'],
    });
  }
  return [...managedObstacles(root), ...obstacles];
}

/** The user's trusted hooks that stand after rootbound's lose their trust when those are taken out. */
export function displacedHooksNote(root: Root): string | undefined {
  const all = listHooks(root);
  const displaced = all.filter(
    ({ event, hook, state }, position) =>
      !isOwnHook(hook) &&
      state.trusted_hash !== undefined &&
      all.slice(0, position).some((earlier) => earlier.event === event && isOwnHook(earlier.hook)),
  );
  if (displaced.length === 0) return undefined;
  const commands = displaced.map(({ hook }) => `\n  ${String(hook.command)}`).join('');
  return `Codex trusts a hook by its position, and these of yours may have moved up. Trust them again under /hooks:${commands}`;
}
