// Where Claude Code finds MCP servers. Of one name it takes the local one, else the project's, else the user's.
import { basename, dirname, join } from 'node:path';
import { findCheckout } from '../../../checkout/checkout.ts';
import { isRecord, readJsonObject } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import type { ServerConfig, ServerEntry } from '../../servers.ts';
import { projectSettingsFiles, readSettings, settingsFile } from '../settings.ts';

type State = Record<string, unknown>;

/** The key under "projects" in `.claude.json` that the client uses in a folder. */
export function projectKey(cwd: string): string {
  const checkout = findCheckout(cwd);
  if (checkout?.kind !== 'linked') return checkout?.path ?? cwd;
  return basename(checkout.commonDir) === '.git' ? dirname(checkout.commonDir) : checkout.commonDir;
}

function wordsOf({ type = 'stdio', command, args = [] }: Record<string, unknown>): string[] | undefined {
  const words: unknown[] = Array.isArray(args) ? [command, ...(args as unknown[])] : [];
  const isCommand = type === 'stdio' && words.length > 0 && command !== '';
  return isCommand && words.every((word) => typeof word === 'string') ? words : undefined;
}

const membersOf = (value: unknown): [string, unknown][] => Object.entries(isRecord(value) ? value : {});

const serversIn = (holder: unknown, scope: ServerEntry['scope'], owner?: string): ServerEntry[] =>
  membersOf(isRecord(holder) && holder.mcpServers).flatMap(([name, stored]) =>
    isRecord(stored) ? [{ name, scope, owner, stored, words: wordsOf(stored) }] : [],
  );

/** The servers of each `.mcp.json` at or above a folder, the nearest first. */
function sharedServers(folder: string): ServerEntry[] {
  const file = join(folder, '.mcp.json');
  const own = serversIn(readJsonObject(file, LIMITS.configFile), 'project', file);
  return dirname(folder) === folder ? own : [...own, ...sharedServers(dirname(folder))];
}

function isDeclined(root: Root, project: unknown, cwd: string, shared: ServerEntry): boolean {
  const files = [cwd, dirname(shared.owner ?? cwd), projectKey(cwd)].flatMap(projectSettingsFiles);
  return [project, ...[settingsFile(root), ...files].map(readSettings)]
    .filter(isRecord)
    .some((holder) => [holder.disabledMcpjsonServers].flat().includes(shared.name));
}

/** `state` is the content of `.claude.json`. */
export function serverConfig(root: Root, state: State): ServerConfig {
  const projects = isRecord(state.projects) ? state.projects : {};
  return {
    at: (cwd) => [
      ...serversIn(projects[projectKey(cwd)], 'local', projectKey(cwd)),
      ...sharedServers(cwd),
      ...serversIn(state, 'user'),
    ],
    editable: () => [
      ...membersOf(projects).flatMap(([key, project]) => serversIn(project, 'local', key)),
      ...serversIn(state, 'user'),
    ],
    whyDeclined: (cwd, shared) =>
      isDeclined(root, projects[projectKey(cwd)], cwd, shared)
        ? `The server "${shared.name}" of ${shared.owner} is listed in "disabledMcpjsonServers", ` +
          'and wrapping would turn it on. Approve it in Claude Code first.'
        : undefined,
  };
}
