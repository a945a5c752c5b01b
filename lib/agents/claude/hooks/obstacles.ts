// What keeps installed hooks from working: a setting that turns them off, or a client that is too old.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { findProject } from '../../../checkout/project.ts';
import { linesBackwardIn, pickFrom, readTail, withOpenFile } from '../../../formats/json-lines.ts';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { ifReadable } from '../../../system/if-readable.ts';
import type { HookObstacle } from '../../contract/hooks.ts';
import { projectsFolder } from '../sessions/slug.ts';
import {
  managedSettingsFiles,
  projectSettingsFiles,
  readSettings,
  settingsFile,
  settingsIn,
} from '../settings.ts';

/** The first to give hooks CLAUDE_PID, by which slots and call records tell clients apart. */
const OLDEST_CLIENT = '2.1.214';

/** The file that turns hooks off for a session started in `folder`. The first that has the setting decides. */
function disablingFile(root: Root, folder: string): string | undefined {
  const [local, shared] = projectSettingsFiles(folder);
  // The main checkout's untracked settings apply in its worktrees too.
  const [mainLocal] = projectSettingsFiles(findProject(folder).path);
  for (const file of [local, mainLocal, shared, settingsFile(root)]) {
    const disabled = ifReadable(() => readSettings(file).disableAllHooks);
    if (typeof disabled === 'boolean') return disabled ? file : undefined;
  }
  return undefined;
}

/** The managed settings that keep a user's own hooks from running, each with the values that do. */
const MANAGED_SWITCHES: Record<string, (value: unknown) => boolean> = {
  disableAllHooks: (value) => value === true,
  allowManagedHooksOnly: (value) => value === true,
  strictPluginOnlyCustomization: (value) =>
    value === true || (Array.isArray(value) && value.includes('hooks')),
};

function managedObstacles(): HookObstacle[] {
  const stored = settingsIn(managedSettingsFiles());
  return Object.entries(MANAGED_SWITCHES).flatMap(([key, isOff]) => {
    const last = stored.findLast(({ settings }) => key in settings);
    if (!last || !isOff(last.settings[key])) return [];
    return {
      message: `"${key}" in the managed settings ${last.file} turns them off. Only an administrator can change that.`,
      next: ['grep', '-Hno', `"${key}"[^,}]*`, last.file],
    };
  });
}

interface ClientUse {
  version: string;
  timeMs: number;
}

const lastUseIn = (transcript: string): ClientUse | undefined =>
  withOpenFile(transcript, (file) =>
    pickFrom(linesBackwardIn(readTail(file), '"version"'), ({ version, timestamp }) => {
      const timeMs = Date.parse(String(timestamp));
      return typeof version === 'string' && /^\d+\.\d+\.\d+/.test(version) && timeMs > 0
        ? { version, timeMs }
        : undefined;
    }),
  );

/** The version that wrote the newest line. A carry touches old transcripts, so a file's time is only a bound. */
function lastUsedVersion(root: Root): string | undefined {
  const projects = projectsFolder(root);
  const transcripts = namesIn(projects)
    .flatMap((slug) => namesIn(join(projects, slug)).map((name) => join(projects, slug, name)))
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => ({ file, modifiedMs: ifReadable(() => statSync(file).mtimeMs) ?? 0 }))
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
  let newest: ClientUse | undefined;
  for (const { file, modifiedMs } of transcripts) {
    if (newest && modifiedMs < newest.timeMs) break;
    const use = ifReadable(() => lastUseIn(file));
    if (use && use.timeMs > (newest?.timeMs ?? 0)) newest = use;
  }
  return newest?.version;
}

export function hookObstacles(root: Root, folders: string[]): HookObstacle[] {
  const files = new Set(folders.flatMap((folder) => disablingFile(root, folder) ?? []));
  const obstacles = [...files].map((file) => ({
    message: `"disableAllHooks" in ${file} turns them off. Take it out, or set it to false.`,
    next: ['grep', '-Hno', '"disableAllHooks"[^,}]*', file],
  }));
  const version = lastUsedVersion(root);
  if (version !== undefined && version.localeCompare(OLDEST_CLIENT, 'en', { numeric: true }) < 0) {
    obstacles.push({
      message: `The newest session ran in Claude Code ${version}, and the hooks need ${OLDEST_CLIENT} or later. Update it, and start a session.`,
      next: ['claude', 'update'],
    });
  }
  return [...managedObstacles(), ...obstacles];
}
