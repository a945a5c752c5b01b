import { resolve } from 'node:path';
import { isOwnServer, winningServers } from '../agents/shared/servers/server-wrapper.ts';
import type { ServerConfig } from '../agents/contract/servers.ts';
import { findCheckout } from '../checkout/checkout.ts';
import { staleOverride } from '../install/overrides.ts';
import {
  allServerClients,
  hasStaleLauncher,
  isEditable,
  isWrapped,
  type Server,
  type ServerClient,
  serverClients,
  serverCommand,
  serverLabel,
  withWrapper,
  wrappedServers,
} from '../install/servers.ts';
import { adviceOnUnwrapped } from '../install/wrap-advice.ts';
import { wrappedPlaces } from '../install/wrapped-places.ts';
import type { Root } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { showingBadFiles } from './bad-files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const topic = 'servers';

function brokenLauncher(root: Root, client: ServerClient, server: Server): Finding | undefined {
  const program = server.words?.[0];
  const isGone = program === launcherPath(root) && !exists(program);
  if (!isEditable(server) || !(isGone || hasStaleLauncher(root, client, server))) return undefined;
  const message = `${serverLabel(client, server.name)} is wrapped with ${program}, which is ${isGone ? 'gone' : "not this root's"}.`;
  return { topic, level: 'problem', message, next: suggest(root, 'init') };
}

function describe(
  request: StatusRequest,
  client: ServerClient,
  config: ServerConfig,
  server: Server,
  hidden: Server | undefined,
): Finding {
  const [{ root, cwd }, { wrapper, scope }] = [request, server];
  const name = serverLabel(client, server.name);
  const fix = (verb: string): string => suggest(root, ...serverCommand(verb, client, server.name, cwd));
  const split = hidden?.wrapper && isEditable(server) ? config.whyDeclined(cwd, server) : undefined;
  if (split !== undefined)
    return {
      topic,
      level: 'problem',
      message: `${name} gets half of a wrapper. ${split}`,
      next: fix('unwrap'),
    };
  if (!wrapper) return { topic, level: 'note', ...adviceOnUnwrapped(root, cwd, client, config, server) };
  const pinned = isEditable(server) ? config.whyPinned(cwd, server.name, wrapper.server) : undefined;
  if (pinned !== undefined)
    return { topic, level: 'problem', message: `${name} is wrapped, but ${pinned}`, next: fix('unwrap') };
  const folder = resolve(cwd, server.folder ?? '');
  if (findCheckout(folder)?.commonDir !== findCheckout(cwd)?.commonDir) {
    const message = `${name} is wrapped, but its "cwd" starts it in ${folder}, so no call of this project is routed.`;
    return { topic, level: 'note', message };
  }
  const stale = staleOverride(root, cwd, client, config, server.name);
  if (stale) {
    const { cause, message, next } = stale;
    return { topic, level: cause === 'removed' ? 'note' : 'problem', message, next };
  }
  const how = wrapper.override ? 'local override' : `${scope} scope`;
  return { topic, level: 'ok', message: `${name} is wrapped (${how}).` };
}

const remotePlugin = ({ name }: Server): Finding => ({
  topic,
  level: 'ok',
  message: `${name} is a plugin's remote server. It cannot be wrapped, and runs in no checkout.`,
});

/** Of a client that the install does not look after, only the servers that `wrap --agent` has wrapped count. */
function clientFindings(request: StatusRequest, client: ServerClient, isManaged: boolean): Finding[] {
  const { root, cwd, all } = request;
  const config = client.part.read(root);
  const servers = isManaged
    ? config.at(cwd).map(withWrapper)
    : wrappedServers(root, client, config, { folders: [cwd], files: [] });
  const here = winningServers(servers).flatMap((server) => {
    if (!server.words) return server.scope === 'plugin' ? [remotePlugin(server)] : [];
    if (isOwnServer(server) && !isWrapped(server)) return [];
    const hidden = servers.filter(({ name }) => name === server.name)[1];
    return [brokenLauncher(root, client, server) ?? describe(request, client, config, server, hidden)];
  });
  const elsewhere = (all ? wrappedServers(root, client, config, wrappedPlaces(root, client.agent, cwd)) : [])
    .filter((server) => !servers.some(({ owner }) => owner === server.owner))
    .map((server): Finding => {
      const message = `${serverLabel(client, server.name)} is wrapped in ${server.owner ?? server.file}.`;
      return brokenLauncher(root, client, server) ?? { topic, level: 'ok', message };
    });
  return [...here, ...elsewhere];
}

export const serversUpkeep: Upkeep = {
  status: showingBadFiles((request) => {
    const managed = serverClients(request.root, request.agents).map(({ agent }) => agent);
    const findings = allServerClients().flatMap((client) =>
      clientFindings(request, client, managed.includes(client.agent)),
    );
    return findings.length > 0
      ? findings
      : [{ topic, level: 'ok', message: 'No stdio server to wrap here.' }];
  }),
};
