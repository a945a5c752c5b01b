import type { ServerEdit } from '../agents/contract/servers.ts';
import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { Refusal } from '../system/refusal.ts';
import {
  allServerClients,
  clientsWithServer,
  editWrapped,
  isEditable,
  isWrapped,
  type ServerClient,
  serverClients,
  serverLabel,
  serversNamed,
  type WrappedServer,
  wrappedServers,
} from './servers.ts';
import { attempt, type InstallReport, type InstallStep } from './steps.ts';
import { setUnwrappedByUser } from './unwrapped-by-user.ts';
import type { WrapResult } from './wrap.ts';
import { wrappedPlaces } from './wrapped-places.ts';

const unwrapping = (server: WrappedServer): ServerEdit =>
  server.wrapper.override
    ? { kind: 'remove', server }
    : { kind: 'set-command', server, words: server.wrapper.server };

function unwrapIn(root: Root, { agent, part }: ServerClient, cwd: string, name: string): WrapResult {
  const servers = serversNamed(part.read(root), cwd, name);
  const server = servers.find(isWrapped);
  const { scope, file, words = [] } = server ?? servers[0];
  if (server && !isEditable(server)) {
    throw new Refusal(`"${name}" is wrapped in the shared ${file}, which rootbound does not edit.`);
  }
  setUnwrappedByUser(root, { agent, name, scope, cwd }, true);
  if (!server) return { agent, name, scope, file, command: words, changed: false };
  part.edit(root, (locked) => serversNamed(locked, cwd, name).filter(isWrapped).slice(0, 1).map(unwrapping));
  const { override, server: command } = server.wrapper;
  return { agent, name, scope: override ? 'project' : scope, file, command, changed: true };
}

/** Unwraps the server of this name in each client that has one. */
export const unwrapServer = (root: Root, cwd: string, name: string, agents?: string[]): WrapResult[] =>
  clientsWithServer(root, serverClients(root, agents), cwd, name).map((client) =>
    unwrapIn(root, client, cwd, name),
  );

function unwrapClient(root: Root, client: ServerClient, cwd: string, notes: string[]): InstallStep[] {
  const places = wrappedPlaces(root, client.agent, cwd);
  const unwrapped = editWrapped(root, client, places, unwrapping);
  for (const { name, file, words } of wrappedServers(root, client, client.part.read(root), places)) {
    if (words?.[0] === launcherPath(root))
      notes.push(
        `${name} still names the launcher in ${file}, which git tracks. Put its own command back there.`,
      );
  }
  return unwrapped.map(({ name, file }) => ({
    what: `proxy for ${serverLabel(client, name)}`,
    path: file,
    changed: true,
  }));
}

/** Unwraps the user's servers and every project's. `wrap --agent` may have reached a client that `init` never added. */
export async function unwrapEverywhere(
  root: Root,
  cwd: string,
  report: InstallReport,
  only?: string,
): Promise<void> {
  for (const client of allServerClients().filter(({ agent }) => agent === (only ?? agent)))
    await attempt(report, () => unwrapClient(root, client, cwd, report.notes));
}
