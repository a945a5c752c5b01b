import { agentNamed } from '../agents/index.ts';
import { isUnrouted } from '../agents/shared/servers/server-wrapper.ts';
import type { McpEvent, ServerEntry } from '../agents/contract/servers.ts';
import type { Root } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { shellCommand } from '../system/text.ts';

function remedyFor(root: Root, { name, scope }: ServerEntry, folder: string): string {
  if (scope === 'session') {
    return (
      "It was given on the client's command line, where `rootbound wrap` cannot reach it. " +
      `Put this before its command: ${shellCommand([launcherPath(root), 'mcp', '--'])}`
    );
  }
  const purpose = scope === 'plugin' ? 'to see how to wrap it' : 'to have it follow from the next session on';
  return `The user can run \`rootbound wrap\` ${purpose}: ${suggest(root, 'wrap', name, '-C', folder)}`;
}

/**
 * Undefined unless the call goes to a stdio server that is known not to be wrapped. It is made from the checkout
 * `own`, and the session started in `first`.
 */
export function describeUnwrapped(
  root: Root,
  agent: string,
  event: McpEvent,
  { own, first }: Record<'own' | 'first', string>,
): string | undefined {
  const server = agentNamed(agent).servers?.serverOfCall?.(root, event);
  if (!server || !isUnrouted(server)) return undefined;
  return (
    `rootbound: the MCP server "${server.name}" is not wrapped. It was started in ${first}, and this call is made from ${own}, ` +
    `so its answers may be another checkout's, and so may the files that it writes.\n${remedyFor(root, server, event.launchFolder)}`
  );
}
