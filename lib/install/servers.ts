// The clients' MCP servers, and which of them are wrapped. Each agent knows its own files.
import { agents, selectAgents } from '../agents/index.ts';
import type { Agent } from '../agents/contract/agent.ts';
import { parseWrapper, type Wrapper } from '../agents/shared/servers/server-wrapper.ts';
import type {
  ServerConfig,
  ServerEdit,
  ServerEntry,
  ServerPlaces,
  ServersPart,
} from '../agents/contract/servers.ts';
import { repath } from '../paths/containment.ts';
import { formerHome } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { isDefaultAgent, managedAgents } from './managed-agents.ts';

export type Server = ServerEntry & { wrapper: Wrapper | undefined };

export type WrappedServer = Server & { wrapper: Wrapper };

export interface ServerClient {
  agent: string;
  part: ServersPart;
}

const clientsAmong = (list: readonly Agent[]): ServerClient[] =>
  list.flatMap(({ name, servers }) => (servers ? [{ agent: name, part: servers }] : []));

export const allServerClients = (): ServerClient[] => clientsAmong(agents);

/** The clients that `--agent` names, or else those that the install looks after. */
export function serverClients(root: Root, names?: readonly string[]): ServerClient[] {
  const chosen = names ? selectAgents(names) : managedAgents(root);
  if (clientsAmong(chosen).length > 0) return clientsAmong(chosen);
  const known = allServerClients().map(({ agent }) => agent);
  throw new Refusal(`${chosen[0]?.name} has no MCP servers. Choose from ${known.join(', ')}.`);
}

export const isDefaultClient = ({ agent }: Pick<ServerClient, 'agent'>): boolean =>
  isDefaultAgent({ name: agent });

/** A server's name in a message. It says whose it is, unless that goes without saying. */
export const serverLabel = (client: Pick<ServerClient, 'agent'>, name: string): string =>
  isDefaultClient(client) ? name : `${name} (${client.agent})`;

/** The words after `rootbound` with which a command acts on one client's server. */
export const serverCommand = (verb: string, client: ServerClient, name: string, cwd: string): string[] => [
  verb,
  name,
  ...(isDefaultClient(client) ? [] : ['--agent', client.agent]),
  '-C',
  cwd,
];

export const withWrapper = (entry: ServerEntry): Server => ({
  ...entry,
  wrapper: entry.words && parseWrapper(entry.words),
});

export const isWrapped = (server: Server): server is WrappedServer => server.wrapper !== undefined;

export const isEditable = ({ scope }: ServerEntry): boolean => scope === 'local' || scope === 'user';

/** The servers of one name in a folder, the winning one first. */
export function serversNamed(config: ServerConfig, cwd: string, name: string): [Server, ...Server[]] {
  const [first, ...hidden] = config
    .at(cwd)
    .filter((server) => server.name === name)
    .map(withWrapper);
  if (!first) throw new Refusal(`The MCP server "${name}" has just been removed.`);
  return [first, ...hidden];
}

/** Those of the clients that have a server of this name in a folder. There is at least one. */
export function clientsWithServer(
  root: Root,
  clients: ServerClient[],
  cwd: string,
  name: string,
): ServerClient[] {
  const namesOf = ({ part }: ServerClient): string[] =>
    part
      .read(root)
      .at(cwd)
      .map((server) => server.name);
  const having = clients.filter((client) => namesOf(client).includes(name));
  if (having.length > 0) return having;
  const names = [...new Set(clients.flatMap(namesOf))];
  const ways = clients.map(({ part }) => `\`${part.addCommand}\``);
  throw new Refusal(
    `No MCP server named "${name}" is configured for ${cwd}. ` +
      (names.length === 0 ? `Add one with ${ways.join(' or ')}.` : `There are: ${names.join(', ')}.`) +
      (clients.length < allServerClients().length ? " For another client's server, add --agent." : ''),
  );
}

/** Whether `wrap` wrote a server's command for a root that this one has replaced, as after a move to a new home. */
export function hasStaleLauncher(
  root: Root,
  client: ServerClient,
  { words: [program = ''] = [] }: Server,
): boolean {
  if (!program.endsWith('/rootbound/bin/rootbound') || program === launcherPath(root)) return false;
  const home = formerHome(root);
  // Several roots can share another client's files, and each leaves the others' entries alone.
  return (
    isDefaultClient(client) ||
    !exists(program) ||
    (home !== undefined && repath(launcherPath(root), home.to, home.from) === program)
  );
}

/** The wrapped servers that are this root's to look after. In another client, one that was written by hand is not. */
export const wrappedServers = (
  root: Root,
  client: ServerClient,
  config: ServerConfig,
  places: ServerPlaces,
): WrappedServer[] =>
  config
    .maybeWrapped(places)
    .map(withWrapper)
    .filter(isWrapped)
    .filter(
      (server) =>
        isDefaultClient(client) ||
        server.words?.[0] === launcherPath(root) ||
        hasStaleLauncher(root, client, server),
    );

/** Edits each wrapped server that `editOf` has an edit for, and returns them. With none, no file is even locked. */
export function editWrapped(
  root: Root,
  client: ServerClient,
  places: ServerPlaces,
  editOf: (server: WrappedServer) => ServerEdit | undefined,
): WrappedServer[] {
  const selected = (config: ServerConfig): WrappedServer[] =>
    wrappedServers(root, client, config, places).filter((server) => isEditable(server) && editOf(server));
  const servers = selected(client.part.read(root));
  if (servers.length > 0)
    client.part.edit(root, (config) => selected(config).flatMap((server) => editOf(server) ?? []));
  return servers;
}
