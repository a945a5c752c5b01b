// An override hides a shared server from its client, so the client no longer acts on what happens to that server.
import type { ServerConfig } from '../agents/contract/servers.ts';
import { winningServers } from '../agents/shared/servers/server-wrapper.ts';
import { findProject } from '../checkout/project.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { ifReadable } from '../system/if-readable.ts';
import { Refusal } from '../system/refusal.ts';
import {
  allServerClients,
  isWrapped,
  type Server,
  type ServerClient,
  serverCommand,
  serverLabel,
  serversNamed,
  withWrapper,
} from './servers.ts';
import type { Advice } from './steps.ts';
import { isCurrentOverride } from './wrap.ts';

interface StaleOverride extends Required<Advice> {
  name: string;
  cause: 'removed' | 'declined' | 'changed';
}

/** Set if the server of this name is an override that no longer stands for its shared server. */
export function staleOverride(
  root: Root,
  cwd: string,
  client: ServerClient,
  config: ServerConfig,
  name: string,
): StaleOverride | undefined {
  const [server, shared] = serversNamed(config, cwd, name);
  if (!isWrapped(server) || !server.wrapper.override) return undefined;
  const stale = (cause: StaleOverride['cause'], verb: string, fact: string): StaleOverride => ({
    name,
    cause,
    message: `${serverLabel(client, name)} ${fact}`,
    next: suggest(root, ...serverCommand(verb, client, name, cwd)),
  });
  if (shared?.scope !== 'project')
    return stale('removed', 'unwrap', 'is not in .mcp.json here, but its wrapped copy still runs.');
  if (config.whyDeclined(cwd, shared) !== undefined)
    return stale(
      'declined',
      'unwrap',
      'was declined after it was wrapped, but its wrapped copy is still configured.',
    );
  if (isCurrentOverride(root, client.part, server, shared, server.wrapper.flags)) return undefined;
  const fact = `has changed in ${shared.file} since it was wrapped, and still runs as it was.`;
  return stale('changed', shared.words ? 'wrap' : 'unwrap', fact);
}

const overridingClients = (): ServerClient[] =>
  allServerClients().filter(({ part }) => part.mirrors !== undefined);

const isOverride = ({ wrapper }: Server): boolean => wrapper?.override === true;

/** Most users have none, and then no file of the project is read. */
const overridesAt = (config: ServerConfig, cwd: string): Server[] =>
  config.maybeWrapped({ folders: [], files: [] }).map(withWrapper).some(isOverride)
    ? winningServers(config.at(cwd).map(withWrapper)).filter(isOverride)
    : [];

/** Files that cannot be read are left for the client to report. */
export function staleOverrides(root: Root, cwd: string, agent: string): StaleOverride[] {
  function ofClient(client: ServerClient): StaleOverride[] {
    const config = client.part.read(root);
    const isSharedInMain = (name: string): boolean =>
      config.at(findProject(cwd).path).some((server) => server.name === name && server.scope === 'project');
    return (
      overridesAt(config, cwd)
        .flatMap(({ name }) => staleOverride(root, cwd, client, config, name) ?? [])
        // A worktree lacks a file that git does not track, and the main checkout still needs the override.
        .filter(({ name, cause }) => cause !== 'removed' || !isSharedInMain(name))
    );
  }
  return overridingClients()
    .filter((client) => client.agent === agent)
    .flatMap((client) => ifReadable(() => ofClient(client)) ?? []);
}

/**
 * The proxy is not told its server's name, only its command, in which the client has filled in the variables. So it
 * refuses only if every override that it could be is declined.
 */
export function refuseDeclinedOverride(root: Root, cwd: string, started: string[]): void {
  const mayBeStarted = ({ wrapper }: Server): boolean =>
    wrapper?.server.length === started.length &&
    wrapper.server.every((word, index) => word === started[index] || word.includes('${'));
  const candidates = overridingClients().flatMap(
    (client) =>
      ifReadable(() => {
        const config = client.part.read(root);
        return overridesAt(config, cwd)
          .filter(mayBeStarted)
          .map(({ name }) => staleOverride(root, cwd, client, config, name));
      }) ?? [],
  );
  const [first] = candidates;
  if (first && candidates.every((stale) => stale?.cause === 'declined'))
    throw new Refusal(first.message, first.next);
}
