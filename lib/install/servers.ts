// The clients' MCP servers, and which of them are wrapped. Each agent knows its own files.
import { agents } from '../agents/index.ts';
import type { ServerConfig, ServerEdit, ServerEntry, ServersPart } from '../agents/servers.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { parseWrapper, type Wrapper } from './wrapper.ts';

export type Server = ServerEntry & { wrapper: Wrapper | undefined };

export type WrappedServer = Server & { wrapper: Wrapper };

/** The clients whose servers `wrap`, `status` and `uninstall` look after. */
export const serverParts = (): ServersPart[] => agents.flatMap(({ servers }) => servers ?? []);

export const withWrapper = (entry: ServerEntry): Server => ({
  ...entry,
  wrapper: entry.words && parseWrapper(entry.words),
});

export const isWrapped = (server: Server): server is WrappedServer => server.wrapper !== undefined;

function refuseUnknown(configs: ServerConfig[], cwd: string, name: string): never {
  const names = [...new Set(configs.flatMap((config) => config.at(cwd)).map((server) => server.name))];
  const ways = serverParts().map(({ addCommand }) => `\`${addCommand}\``);
  throw new Refusal(
    `No MCP server named "${name}" is configured for ${cwd}. ` +
      (names.length === 0 ? `Add one with ${ways.join(' or ')}.` : `There are: ${names.join(', ')}.`),
  );
}

/** The servers of one name in a folder, the winning one first. */
export function serversNamed(config: ServerConfig, cwd: string, name: string): [Server, ...Server[]] {
  const [first, ...hidden] = config
    .at(cwd)
    .filter((server) => server.name === name)
    .map(withWrapper);
  return first ? [first, ...hidden] : refuseUnknown([config], cwd, name);
}

/** The first client that has a server of this name in a folder. */
export function clientWithServer(
  root: Root,
  cwd: string,
  name: string,
): { part: ServersPart; config: ServerConfig } {
  const clients = serverParts().map((part) => ({ part, config: part.read(root) }));
  return (
    clients.find(({ config }) => config.at(cwd).some((server) => server.name === name)) ??
    refuseUnknown(
      clients.map(({ config }) => config),
      cwd,
      name,
    )
  );
}

/** Edits each wrapped server that `select` takes, and returns their names. With none, the file is not even locked. */
export function editWrapped(
  root: Root,
  part: ServersPart,
  select: (server: WrappedServer) => boolean,
  edit: (server: WrappedServer) => ServerEdit,
): string[] {
  const selected = (config: ServerConfig): WrappedServer[] =>
    config.editable().map(withWrapper).filter(isWrapped).filter(select);
  const servers = selected(part.read(root));
  if (servers.length > 0) part.edit(root, (config) => selected(config).map(edit));
  return servers.map(({ name }) => name);
}
