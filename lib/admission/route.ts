// Which checkout an MCP call goes to.
import { LRUCache } from 'lru-cache';
import { findCheckout } from '../checkout/checkout.ts';
import type { McpCall } from '../routing/call-origin.ts';
import { ServedCheckouts } from '../routing/served-checkouts.ts';
import {
  type RoutingOptions,
  type SessionRoot,
  sessionRoot,
  sessionRootFrom,
} from '../routing/session-root.ts';
import type { Root } from '../store/root.ts';

/** For a server that has looked its workspace up already. */
export async function routeAmong(
  root: Root,
  served: ServedCheckouts,
  call: McpCall,
  options: RoutingOptions,
): Promise<SessionRoot> {
  const routed = await sessionRootFrom(root, served.anchor(), call, options);
  served.record(routed, options.connection);
  return routed;
}

const servedByWorkspace = new LRUCache<string, ServedCheckouts>({ max: 256 });

/**
 * The checkout that one MCP call is meant for, and the rule that decided. `workspace` is the folder in which
 * the server was started. It uses up the call's record, so ask once for each call. It throws a `Refusal`
 * for a call that has no single checkout, or whose caller worked in a worktree that has been removed.
 */
export async function routeCall(
  root: Root,
  workspace: string,
  call: McpCall,
  options: RoutingOptions = {},
): Promise<SessionRoot> {
  const key = `${root.path}\0${workspace}`;
  const [found, known] = [findCheckout(workspace), servedByWorkspace.get(key)];
  const served = known?.serves(found) ? known : found && new ServedCheckouts(found);
  servedByWorkspace.set(key, served);
  return served ? routeAmong(root, served, call, options) : sessionRoot(root, workspace, call, options);
}
