import type { Agent } from '../agents/contract/agent.ts';
import type { ServerEdit } from '../agents/contract/servers.ts';
import { isUnrouted, winningServers, wrapperWords } from '../agents/shared/servers/server-wrapper.ts';
import { shellCommand } from '../system/text.ts';
import { staleOverride } from './overrides.ts';
import {
  allServerClients,
  editWrapped,
  hasStaleLauncher,
  isEditable,
  isWrapped,
  type ServerClient,
  serverLabel,
  withWrapper,
  type WrappedServer,
  wrappedServers,
} from './servers.ts';
import { attempt, type Default, type InitRun, type InstallStep, inWords } from './steps.ts';
import { adviceOnUnwrapped } from './wrap-advice.ts';
import { type WrapResult, wrapServers } from './wrap.ts';
import { wrappedPlaces } from './wrapped-places.ts';

/** Points the servers that were wrapped for another root at this one's launcher. */
function repoint({ root, cwd, dryRun }: InitRun, client: ServerClient): InstallStep[] {
  const places = wrappedPlaces(root, client.agent, cwd);
  const editOf = (server: WrappedServer): ServerEdit | undefined =>
    isEditable(server) && hasStaleLauncher(root, client, server)
      ? { kind: 'set-command', server, words: wrapperWords(root, client.part, server, server.wrapper) }
      : undefined;
  const servers = dryRun
    ? wrappedServers(root, client, client.part.read(root), places).filter(editOf)
    : editWrapped(root, client, places, editOf);
  return servers.map(({ name, file }) => ({
    what: `proxy for ${serverLabel(client, name)}`,
    path: file,
    changed: true,
  }));
}

function wrapAll(
  { root, cwd, dryRun, report }: InitRun,
  { agent }: ServerClient,
  skipsUnwrapped: boolean,
): WrapResult[] {
  const { servers } = wrapServers(root, {
    cwd,
    names: 'all',
    agents: [agent],
    flags: [],
    skipsUnwrapped,
    dryRun,
  });
  for (const { name, command } of servers.filter(({ changed, scope }) => changed && scope === 'project'))
    report.notes.push(`For ${name} the proxy runs: ${shellCommand(command)}`);
  return servers;
}

/** Advises on each server that stays unwrapped, and returns the labels of those that are wrapped. */
function review({ root, cwd, report }: InitRun, client: ServerClient, justWrapped: WrapResult[]): string[] {
  const config = client.part.read(root);
  return winningServers(config.at(cwd).map(withWrapper)).flatMap((server) => {
    const label = serverLabel(client, server.name);
    if (justWrapped.some(({ name, changed }) => changed && name === server.name)) return [label];
    const stale = staleOverride(root, cwd, client, config, server.name);
    if (stale) report.todo.push(stale);
    else if (isWrapped(server)) return [label];
    else if (isUnrouted(server)) report.todo.push(adviceOnUnwrapped(root, cwd, client, config, server));
    return [];
  });
}

/** The servers' part in `init`: it mends those that are wrapped, and wraps or lists the others. */
export async function initServers(run: InitRun, guarded: Agent[], { isOn, isNamed }: Default): Promise<void> {
  const labels: string[] = [];
  for (const client of allServerClients()) {
    await attempt(run.report, () => {
      const repointed = repoint(run, client);
      if (!guarded.some(({ name }) => name === client.agent)) return repointed;
      const wrapped = isOn ? wrapAll(run, client, !isNamed) : [];
      labels.push(...review(run, client, wrapped));
      const steps = wrapped.map(({ name, file, changed }) => ({
        what: `proxy for ${serverLabel(client, name)}`,
        path: file,
        changed,
      }));
      return [...repointed, ...steps.filter(({ what }) => !repointed.some((step) => step.what === what))];
    });
  }
  if (labels.length > 0)
    run.report.protects.push(`MCP calls go to the worktree that makes them, for ${inWords(labels)}.`);
}
