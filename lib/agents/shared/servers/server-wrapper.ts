// A wrapped server is its own record: the original command stands after `--`, so unwrapping needs no state.
import { basename } from 'node:path';
import { claudeFolder, clientFolder, type Root } from '../../../store/root.ts';
import { launcherPath } from '../../../store/suggest.ts';
import type { ServerEntry, ServersPart } from '../../contract/servers.ts';

export interface Wrapper {
  /** The proxy's own options, such as `--keep PATH`. */
  flags: string[];
  /** Whether the entry exists only to hide a server of a shared `.mcp.json`. */
  override: boolean;
  /** The server's command and arguments. */
  server: string[];
}

/** Takes apart `rootbound mcp ... -- COMMAND...`, also one written by hand. */
export function parseWrapper(words: string[]): Wrapper | undefined {
  const start = words.findIndex(
    (word, index) => basename(word) === 'rootbound' && words[index + 1] === 'mcp',
  );
  const end = words.indexOf('--', start);
  if (start === -1 || end === -1 || end === words.length - 1) return undefined;
  const own = words.slice(start + 2, end);
  return {
    flags: own.filter((word, index) => !/^--(override$|root(=|$))/.test(word) && own[index - 1] !== '--root'),
    override: own.includes('--override'),
    server: words.slice(end + 1),
  };
}

/** An entry that sets one of these for its server would have the proxy look for the hooks' records elsewhere. */
const ROOT_VARIABLES = ['ROOTBOUND_ROOT', 'CLAUDE_CONFIG_DIR', 'HOME'];

export function wrapperWords(
  root: Root,
  { client }: ServersPart,
  { variables }: ServerEntry,
  { flags, override, server }: Wrapper,
): string[] {
  const implied = client.passesEnvironment ? claudeFolder(root) : clientFolder({ HOME: root.env.HOME });
  const hidesRoot = variables.some((name) => ROOT_VARIABLES.includes(name));
  return [
    launcherPath(root),
    'mcp',
    ...(implied === root.path && !hidesRoot ? [] : ['--root', root.path]),
    ...(override ? ['--override'] : []),
    ...flags,
    '--',
    ...server,
  ];
}

/** `rootbound serve` follows its callers by itself. */
export const isOwnServer = ({ words = [] }: ServerEntry): boolean =>
  words.some((word, index) => basename(word) === 'rootbound' && words[index + 1] === 'serve');

/** Whether a server is started by a command, and stays in the checkout where that was. */
export const isUnrouted = (server: ServerEntry): boolean =>
  server.words !== undefined && !isOwnServer(server) && !parseWrapper(server.words);

/** Of each name, the server that the client starts. */
export const winningServers = <T extends ServerEntry>(servers: T[]): T[] =>
  servers.filter((server) => servers.find(({ name }) => name === server.name) === server);
