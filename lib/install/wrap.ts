import { isDeepStrictEqual } from 'node:util';
import { isOwnServer, winningServers, wrapperWords } from '../agents/shared/servers/server-wrapper.ts';
import type { ServerConfig, ServerEdit, ServersPart } from '../agents/contract/servers.ts';
import type { Root } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { describeError, isRefusal, Refusal } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import { installProgram } from './program.ts';
import {
  clientsWithServer,
  isDefaultClient,
  isEditable,
  type Server,
  type ServerClient,
  serverClients,
  serverCommand,
  serversNamed,
} from './servers.ts';
import { isUnwrappedByUser, setUnwrappedByUser } from './unwrapped-by-user.ts';
import { recordWrapped } from './wrapped-places.ts';

interface WrapRequest {
  cwd: string;
  /** `all` leaves out the servers that the user has not approved. */
  names: string[] | 'all';
  agents?: string[] | undefined;
  /** For the proxy. With none, a server that is wrapped keeps those it has. */
  flags: string[];
  /** Leave out the servers that the user has unwrapped. */
  skipsUnwrapped?: boolean;
  dryRun?: boolean;
}

export interface WrapResult {
  agent: string;
  name: string;
  /** Where the server itself is configured. */
  scope: Server['scope'];
  /** The file that has, or had, the wrapped command. */
  file: string;
  command: string[];
  changed: boolean;
}

interface WrapReport {
  servers: WrapResult[];
  skipped: { agent: string; name: string; reason: string }[];
}

type Target = ServerClient & { name: string };

const overrideWords = (root: Root, part: ServersPart, shared: Server, flags: string[]): string[] =>
  wrapperWords(root, part, shared, {
    flags,
    override: true,
    server: shared.wrapper?.server ?? shared.words ?? [],
  });

/** Whether a local server is just what `wrap` would make of the shared one now. */
export const isCurrentOverride = (
  root: Root,
  part: ServersPart,
  local: Server,
  shared: Server,
  flags: string[],
): boolean =>
  isDeepStrictEqual(local.words, overrideWords(root, part, shared, flags)) &&
  part.mirrors?.(local, shared) === true;

/** Why a plugin's server cannot be wrapped, and what can be done instead. */
export function pluginRefusal(root: Root, part: ServersPart, server: Server, flags: string[] = []): Refusal {
  const words = wrapperWords(root, part, server, { flags, override: false, server: server.words ?? [] });
  const way = part.replacePlugin?.(server, words);
  return new Refusal(
    `${server.name} is not wrapped, and a plugin's files are not edited. ${way?.advice ?? ''}`,
    way && shellCommand(way.next),
  );
}

function planWrap(
  root: Root,
  target: Target,
  config: ServerConfig,
  { cwd, names, flags: given }: WrapRequest,
): { source: Server; command: string[]; edits: ServerEdit[] } {
  const { part, name } = target;
  const [first, second] = serversNamed(config, cwd, name);
  const source = first.wrapper?.override && second?.scope === 'project' ? second : first;
  const command = source.wrapper?.server ?? source.words;
  if (!command) {
    throw new Refusal(`The server "${name}" is not started by a command. Only stdio servers can be wrapped.`);
  }
  const plan = (...edits: ServerEdit[]) => ({ source, command, edits });
  const flags = given.length > 0 ? given : (first.wrapper?.flags ?? []);
  const isWrappedByHand = source === first && source.wrapper !== undefined && given.length === 0;
  if (isWrappedByHand && (names === 'all' || !isEditable(source))) return plan();
  if (source.scope === 'plugin') throw pluginRefusal(root, part, source, flags);
  const declined = config.whyDeclined(cwd, source);
  if (declined !== undefined) throw new Refusal(declined);
  const pinned = config.whyPinned(cwd, name, command);
  if (pinned !== undefined) throw new Refusal(`The server "${name}" cannot be wrapped: ${pinned}`);
  if (source.scope !== 'project') {
    const words = wrapperWords(root, part, source, {
      flags,
      override: source.wrapper?.override ?? false,
      server: command,
    });
    return plan({ kind: 'set-command', server: source, words });
  }
  if (isCurrentOverride(root, part, first, source, flags)) return plan();
  if (names === 'all' && !config.isApproved(cwd, source)) {
    throw new Refusal(
      `You have not approved "${name}" of ${source.file}, and wrapping would start it unasked. Approve it, or name it.`,
      suggest(root, ...serverCommand('wrap', target, name, cwd)),
    );
  }
  return plan({ kind: 'override', shared: source, cwd, words: overrideWords(root, part, source, flags) });
}

function wrapOne(root: Root, target: Target, request: WrapRequest): WrapResult {
  const { agent, part, name } = target;
  const config = part.read(root);
  const { source, command, edits } = planWrap(root, target, config, request);
  const [first] = serversNamed(config, request.cwd, name);
  const file = (edits.some(({ kind }) => kind === 'override') && config.overridesFile) || first.file;
  const result = (changed: boolean): WrapResult => ({
    agent,
    name,
    scope: source.scope,
    file,
    command,
    changed,
  });
  const isDue = edits.some(
    (edit) => edit.kind !== 'set-command' || !isDeepStrictEqual(edit.words, edit.server.words),
  );
  if (request.dryRun) return result(isDue);
  // With only the plugin there is no launcher yet, and the plugin's own folder changes with each version.
  if (!exists(launcherPath(root))) installProgram(root);
  if (!isDefaultClient(target) && isEditable(source)) recordWrapped(root, agent, source, request.cwd);
  setUnwrappedByUser(root, { ...source, agent, cwd: request.cwd }, false);
  return result(isDue && part.edit(root, (locked) => planWrap(root, target, locked, request).edits));
}

function targetsOf(root: Root, { cwd, names, agents, skipsUnwrapped }: WrapRequest): Target[] {
  const clients = serverClients(root, agents);
  if (names !== 'all') {
    return [...new Set(names)].flatMap((name) =>
      clientsWithServer(root, clients, cwd, name).map((client) => ({ ...client, name })),
    );
  }
  return clients.flatMap((client) =>
    winningServers(client.part.read(root).at(cwd))
      .filter((server) => server.words && !isOwnServer(server))
      .filter(
        (server) => !skipsUnwrapped || !isUnwrappedByUser(root, { ...server, agent: client.agent, cwd }),
      )
      .map(({ name }) => ({ ...client, name })),
  );
}

function refusalFor(root: Root, target: Target, request: WrapRequest): Refusal | undefined {
  try {
    planWrap(root, target, target.part.read(root), request);
    return undefined;
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}

/**
 * Puts servers behind the proxy. Done again, it takes new flags, and what has changed in a shared entry.
 * If a server that is named can be wrapped in no client, nothing is written.
 */
export function wrapServers(root: Root, request: WrapRequest): WrapReport {
  const targets = targetsOf(root, request).map((target) => ({
    ...target,
    refusal: refusalFor(root, target, request),
  }));
  const possible = targets.filter(({ refusal }) => !refusal);
  const lost = targets.find(({ name }) => !possible.some((other) => other.name === name));
  if (lost?.refusal && request.names !== 'all') throw lost.refusal;
  return {
    servers: possible.map((target) => wrapOne(root, target, request)),
    skipped: targets.flatMap(({ agent, name, refusal }) =>
      refusal ? [{ agent, name, reason: describeError(refusal) }] : [],
    ),
  };
}
