// Where Claude Code finds MCP servers. Of one name it takes the local one, else the project's, else the user's.
import { basename, dirname, join } from 'node:path';
import { findCheckout } from '../checkout/checkout.ts';
import { isRecord, readJsonObject } from '../formats/json.ts';
import { LIMITS } from '../system/limits.ts';
import { Refusal } from '../system/refusal.ts';
import { parseWrapper, type Wrapper } from './wrapper.ts';

export interface Server {
  name: string;
  scope: 'local' | 'project' | 'user';
  /** The project of a local server, or the `.mcp.json` of a shared one. */
  owner: string | undefined;
  entry: Record<string, unknown>;
  /** The command and its arguments. A remote or malformed server has none. */
  words: string[] | undefined;
  wrapper: Wrapper | undefined;
}

export type WrappedServer = Server & { wrapper: Wrapper };

export const isWrapped = (server: Server): server is WrappedServer => server.wrapper !== undefined;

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

const serversIn = (holder: unknown, scope: Server['scope'], owner?: string): Server[] =>
  membersOf(isRecord(holder) && holder.mcpServers).flatMap(([name, entry]) => {
    if (!isRecord(entry)) return [];
    const words = wordsOf(entry);
    return [{ name, scope, owner, entry, words, wrapper: words && parseWrapper(words) }];
  });

/** Every server in `.claude.json`: those of all projects, then the user's. */
export const privateServers = (state: Record<string, unknown>): Server[] => [
  ...membersOf(state.projects).flatMap(([key, project]) => serversIn(project, 'local', key)),
  ...serversIn(state, 'user'),
];

/** The servers of each `.mcp.json` at or above a folder, the nearest first. */
function sharedServers(folder: string): Server[] {
  const file = join(folder, '.mcp.json');
  const own = serversIn(readJsonObject(file, LIMITS.configFile), 'project', file);
  return dirname(folder) === folder ? own : [...own, ...sharedServers(dirname(folder))];
}

/** The servers that a client started in `cwd` would see, the winning one of each name first. */
export function serversAt(state: Record<string, unknown>, cwd: string): Server[] {
  const key = projectKey(cwd);
  const servers = privateServers(state);
  return [
    ...servers.filter(({ owner }) => owner === key),
    ...sharedServers(cwd),
    ...servers.filter(({ scope }) => scope === 'user'),
  ];
}

export function serversNamed(
  state: Record<string, unknown>,
  cwd: string,
  name: string,
): [Server, ...Server[]] {
  const servers = serversAt(state, cwd);
  const [first, ...hidden] = servers.filter((server) => server.name === name);
  if (first) return [first, ...hidden];
  const names = [...new Set(servers.map((server) => server.name))].join(', ');
  throw new Refusal(
    `No MCP server named "${name}" is configured for ${cwd}. ` +
      (names === '' ? 'Add one with `claude mcp add`.' : `There are: ${names}.`),
  );
}
