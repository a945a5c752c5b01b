import type { ServerEdit, ServersPart } from '../agents/servers.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { clientWithServer, editWrapped, isWrapped, serversNamed, type WrappedServer } from './servers.ts';
import type { WrapResult } from './wrap.ts';

const unwrapping = (server: WrappedServer): ServerEdit =>
  server.wrapper.override
    ? { kind: 'remove', server }
    : { kind: 'set-command', server, words: server.wrapper.server };

export function unwrapServer(root: Root, cwd: string, name: string): WrapResult {
  const { part, config } = clientWithServer(root, cwd, name);
  const servers = serversNamed(config, cwd, name);
  const server = servers.find(isWrapped);
  if (!server) return { name, scope: servers[0].scope, command: servers[0].words ?? [], changed: false };
  if (server.scope === 'project') {
    throw new Refusal(`"${name}" is wrapped in the shared ${server.owner}, which rootbound does not edit.`);
  }
  editWrapped(root, part, (other) => other.name === name && other.owner === server.owner, unwrapping);
  const scope = server.wrapper.override ? 'project' : server.scope;
  return { name, scope, command: server.wrapper.server, changed: true };
}

/** Unwraps one client's servers, the user's and every project's, and returns their names. */
export const unwrapAll = (root: Root, part: ServersPart): string[] =>
  editWrapped(root, part, () => true, unwrapping);
