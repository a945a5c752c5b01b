// Where Claude Code finds MCP servers. Of one name it takes the local one, else the project's, else the user's.
import { basename, dirname, join } from 'node:path';
import { findCheckout } from '../../../checkout/checkout.ts';
import { isTracked } from '../../../checkout/tracked.ts';
import { readJsonObject } from '../../../formats/json.ts';
import { formerShifts } from '../../../store/registry-format.ts';
import { readRegistry } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import { exists, realPath } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import type { ServerConfig, ServerEntry } from '../../contract/servers.ts';
import { settingShifter, shiftedSettings } from '../sessions/setting-paths.ts';
import { projectSettingsFiles, readSettings, settingsFile } from '../settings.ts';
import { claudeStateFile } from '../state-file.ts';
import { entriesOf } from './entries.ts';
import { pluginServers } from './plugins.ts';
import { whyPinned } from './policy.ts';

type State = Record<string, unknown>;

/** The key under "projects" in `.claude.json` that the client uses in a folder. */
export function projectKey(cwd: string): string {
  const checkout = findCheckout(cwd);
  if (checkout?.kind !== 'linked') return checkout?.path ?? cwd;
  return basename(checkout.commonDir) === '.git' ? dirname(checkout.commonDir) : checkout.commonDir;
}

const serversIn = (
  holder: unknown,
  scope: ServerEntry['scope'],
  file: string,
  owner?: string,
): ServerEntry[] => entriesOf(recordField(holder).mcpServers, { scope, file, owner });

/** A tracked file still names the paths from before a carry, and an override must not get those back. */
function readShared(root: Root, file: string): unknown {
  const stored = readJsonObject(file, LIMITS.configFile);
  const shifts = stored ? formerShifts(readRegistry(root), dirname(file)) : [];
  return shifts.length > 0 ? shiftedSettings(settingShifter(shifts, root.env.HOME), stored) : stored;
}

/** The servers of each `.mcp.json` at or above a folder, the nearest first. */
function sharedServers(root: Root, folder: string): ServerEntry[] {
  const file = join(folder, '.mcp.json');
  const own = serversIn(readShared(root, file), 'project', file, file);
  return dirname(folder) === folder ? own : [...own, ...sharedServers(root, dirname(folder))];
}

const lists = (list: unknown, { name }: ServerEntry): boolean => [list].flat().includes(name);

/** `state` is the content of `.claude.json`. */
export function serverConfig(root: Root, state: State): ServerConfig {
  const [file, projects] = [claudeStateFile(root), recordField(state.projects)];
  const projectAt = (cwd: string): State => recordField(projects[projectKey(cwd)]);
  const settingsWith = (cwd: string, files: string[]): State[] => [
    projectAt(cwd),
    ...[settingsFile(root), ...files].map(readSettings),
  ];
  return {
    at: (cwd) => [
      ...serversIn(projectAt(cwd), 'local', file, projectKey(cwd)),
      ...sharedServers(root, cwd),
      ...serversIn(state, 'user', file),
      ...pluginServers(root, [cwd, projectKey(cwd)]).filter(
        (server) => !lists(projectAt(cwd).disabledMcpServers, server),
      ),
    ],
    maybeWrapped: () => [
      ...Object.entries(projects).flatMap(([key, project]) => serversIn(project, 'local', file, key)),
      ...serversIn(state, 'user', file),
    ],
    overridesFile: file,
    whyDeclined(cwd, shared) {
      if (shared.scope !== 'project') return undefined;
      const files = [cwd, dirname(shared.file), projectKey(cwd)].flatMap(projectSettingsFiles);
      return settingsWith(cwd, files).some((settings) => lists(settings.disabledMcpjsonServers, shared))
        ? `The server "${shared.name}" of ${shared.file} is listed in "disabledMcpjsonServers", ` +
            'and wrapping would turn it on. Approve it in Claude Code first.'
        : undefined;
    },
    whyPinned: (cwd, _, command) => whyPinned(root, [cwd, projectKey(cwd)], command),
    isApproved(cwd, shared) {
      // A repository can bring settings that approve its own servers, even under the name of the local ones.
      const own = [cwd, dirname(shared.file), projectKey(cwd)]
        .map((folder) => projectSettingsFiles(folder)[0])
        .filter((local) => exists(local) && realPath(local) === local && !isTracked(root, local));
      return settingsWith(cwd, own).some(
        (settings) =>
          settings.enableAllProjectMcpServers === true || lists(settings.enabledMcpjsonServers, shared),
      );
    },
  };
}
