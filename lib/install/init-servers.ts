import { isUnrouted, winningServers, wrapperWords } from '../agents/shared/servers/server-wrapper.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { describeError } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import {
  allServerClients,
  editWrapped,
  hasStaleLauncher,
  type ServerClient,
  serverClients,
  serverLabel,
} from './servers.ts';
import { attempt, type InstallReport, type InstallStep } from './steps.ts';
import { wrapServers } from './wrap.ts';
import { wrappedPlaces } from './wrapped-places.ts';

/** Points the servers that were wrapped for another root at this one's launcher. */
const repoint = (root: Root, cwd: string, client: ServerClient): InstallStep[] =>
  editWrapped(root, client, wrappedPlaces(root, client.agent, cwd), (server) =>
    hasStaleLauncher(root, client, server)
      ? { kind: 'set-command', server, words: wrapperWords(root, client.part, server.wrapper) }
      : undefined,
  ).map(({ name, file }) => ({ what: `proxy for ${serverLabel(client, name)}`, path: file, changed: true }));

function wrapAll(root: Root, cwd: string, { agent }: ServerClient, { notes }: InstallReport): InstallStep[] {
  const { servers, skipped } = wrapServers(root, { cwd, names: 'all', agents: [agent], flags: [] });
  for (const { name, command } of servers.filter(({ changed, scope }) => changed && scope === 'project'))
    notes.push(`For ${name} the proxy runs: ${shellCommand(command)}`);
  notes.push(...skipped.map((server) => `Skipped ${serverLabel(server, server.name)}: ${server.reason}`));
  return servers.map((server) => ({
    what: `proxy for ${serverLabel(server, server.name)}`,
    path: server.file,
    changed: server.changed,
  }));
}

function noteUnwrapped(root: Root, cwd: string, { notes }: InstallReport): void {
  const labels = serverClients(root).flatMap((client) => {
    try {
      const servers = winningServers(client.part.read(root).at(cwd)).filter(isUnrouted);
      return servers.map(({ name }) => serverLabel(client, name));
    } catch (error) {
      notes.push(`The MCP servers of ${client.agent} could not be listed: ${describeError(error)}`);
      return [];
    }
  });
  if (labels.length === 0) return;
  notes.push(
    `These MCP servers are not wrapped, and stay in the checkout where a session starts: ${labels.join(', ')}.\n` +
      `To wrap them: ${suggest(root, 'wrap', '--all', '-C', cwd)}`,
  );
}

/** The servers' part in `init`: it mends those that are wrapped, and wraps or lists the others. */
export async function initServers(
  root: Root,
  cwd: string,
  wrap: boolean | undefined,
  report: InstallReport,
): Promise<void> {
  for (const client of allServerClients()) await attempt(report, () => repoint(root, cwd, client));
  if (!wrap) return noteUnwrapped(root, cwd, report);
  for (const client of serverClients(root)) await attempt(report, () => wrapAll(root, cwd, client, report));
}
