import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig, ServerEdit, ServersPart } from '../agents/servers.ts';
import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { installProgram } from './program.ts';
import { clientWithServer, editWrapped, type Server, serversNamed } from './servers.ts';
import { wrapperWords } from './wrapper.ts';

export interface WrapRequest {
  cwd: string;
  name: string;
  /** For the proxy. With none, a server that is wrapped keeps those it has. */
  flags: string[];
}

export interface WrapResult {
  name: string;
  /** Where the server itself is configured. */
  scope: Server['scope'];
  command: string[];
  changed: boolean;
}

const overrideWords = (root: Root, shared: Server, flags: string[]): string[] =>
  wrapperWords(root, { flags, override: true, server: shared.wrapper?.server ?? shared.words ?? [] });

/** Whether a local server is just what `wrap` would make of the shared one now. */
export const isCurrentOverride = (
  root: Root,
  part: ServersPart,
  local: Server,
  shared: Server,
  flags: string[],
): boolean =>
  isDeepStrictEqual(local.words, overrideWords(root, shared, flags)) && part.mirrors(local, shared);

function planWrap(
  root: Root,
  part: ServersPart,
  config: ServerConfig,
  { cwd, name, flags: given }: WrapRequest,
): Omit<WrapResult, 'changed'> & { edits: ServerEdit[] } {
  const [first, second] = serversNamed(config, cwd, name);
  const source = first.wrapper?.override && second?.scope === 'project' ? second : first;
  const command = source.wrapper?.server ?? source.words;
  if (!command) {
    throw new Refusal(`The server "${name}" is not started by a command. Only stdio servers can be wrapped.`);
  }
  const flags = given.length > 0 ? given : (first.wrapper?.flags ?? []);
  const plan = { name, scope: source.scope, command };
  if (source.scope !== 'project') {
    const words = wrapperWords(root, { flags, override: source.wrapper?.override ?? false, server: command });
    return { ...plan, edits: [{ kind: 'set-command', server: source, words }] };
  }
  const declined = config.whyDeclined(cwd, source);
  if (declined !== undefined) throw new Refusal(declined);
  if (isCurrentOverride(root, part, first, source, flags)) return { ...plan, edits: [] };
  return {
    ...plan,
    edits: [{ kind: 'override', shared: source, cwd, words: overrideWords(root, source, flags) }],
  };
}

/** Puts a server behind the proxy. Done again, it takes new flags, and what has changed in a shared entry. */
export function wrapServer(root: Root, request: WrapRequest): WrapResult {
  const { part, config } = clientWithServer(root, request.cwd, request.name);
  const { name, scope, command } = planWrap(root, part, config, request);
  // With only the plugin there is no launcher yet, and the plugin's own folder changes with each version.
  if (!exists(launcherPath(root))) installProgram(root);
  const changed = part.edit(root, (locked) => planWrap(root, part, locked, request).edits);
  return { name, scope, command, changed };
}

/** Whether `wrap` wrote a server's command for another root, as before a move to a new home. */
export const hasOtherLauncher = (root: Root, { words: [command = ''] = [] }: Server): boolean =>
  command.endsWith('/rootbound/bin/rootbound') && command !== launcherPath(root);

/** Points such servers at this root's launcher, and returns their names. */
export const repointWrappers = (root: Root, part: ServersPart): string[] =>
  editWrapped(
    root,
    part,
    (server) => hasOtherLauncher(root, server),
    (server) => ({ kind: 'set-command', server, words: wrapperWords(root, server.wrapper) }),
  );
