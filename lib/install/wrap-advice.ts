// What `init` and `status` both say of a server that is not wrapped.
import type { ServerConfig } from '../agents/contract/servers.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { shellCommand } from '../system/text.ts';
import { type Server, type ServerClient, serverCommand, serverLabel } from './servers.ts';
import type { Advice } from './steps.ts';
import { isUnwrappedByUser } from './unwrapped-by-user.ts';
import { pluginRefusal } from './wrap.ts';

export function adviceOnUnwrapped(
  root: Root,
  cwd: string,
  client: ServerClient,
  config: ServerConfig,
  server: Server,
): Advice {
  if (server.scope === 'plugin') {
    const { message, next } = pluginRefusal(root, client.part, server);
    return { message, ...(next && { next }) };
  }
  const fact = `${serverLabel(client, server.name)} is not wrapped`;
  const declined = config.whyDeclined(cwd, server);
  if (declined !== undefined) return { message: `${fact}. ${declined}` };
  const pinned = config.whyPinned(cwd, server.name, server.words ?? []);
  if (pinned !== undefined) return { message: `${fact}: ${pinned}` };
  // `wrap --all` would pass over a server that is not approved.
  const next = suggest(root, ...serverCommand('wrap', client, server.name, cwd));
  if (server.scope === 'project' && !config.isApproved(cwd, server)) {
    const command = shellCommand(server.words ?? []);
    return {
      message: `${fact}, since you have not approved it. Once wrapped, it runs unasked: ${command}`,
      next,
    };
  }
  const isChosen = isUnwrappedByUser(root, { ...server, agent: client.agent, cwd });
  return { message: isChosen ? `${fact}, as you chose.` : `${fact}.`, next };
}
