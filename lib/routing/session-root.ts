import { isAbsolute } from 'node:path';
import { type Checkout, findCheckout } from '../checkout/checkout.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { isFolder, realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { type CallOrigin, callOrigin, type Connection, type McpCall } from './call-origin.ts';
import { expandHome, pathArguments, pathOfUri } from './path-arguments.ts';
import { projectCheckout } from './project-checkout.ts';

export interface RoutingOptions {
  /** The tool only reads, so paths that all lie in the main checkout send it there. */
  readOnly?: boolean | undefined;
  /** The call's paths, if the server knows them. Otherwise they are found by the arguments' names. */
  paths?: readonly string[] | undefined;
  /** Asks the client for its roots, as `file:` URIs. Only called when nothing was recorded. */
  listRoots?: (() => Promise<readonly string[]>) | undefined;
  /** The caller's last shell cwd. Give it only for tools that read or edit. */
  shellCwd?: ((caller: Caller | undefined) => string | undefined) | undefined;
  /** Required of an HTTP server, and left out by a stdio one. */
  connection?: Connection | undefined;
}

export type RoutingRule = 'argument' | 'paths' | 'call' | 'session' | 'roots' | 'shell' | 'workspace';

export interface SessionRoot extends CallOrigin {
  /** The real path of the checkout that the call is meant for. */
  path: string;
  rule: RoutingRule;
  /** The checkout that holds the workspace folder. */
  workspace: string;
  /** The checkout that the caller works in, whatever the arguments name. The edit guard starts from it. */
  callerCheckout: string;
}

type Choice = Pick<SessionRoot, 'path' | 'rule'>;

const choose = (checkout: Checkout | undefined, rule: RoutingRule): Choice | undefined =>
  checkout && { path: checkout.path, rule };

/** A removed worktree's path may lie inside the main checkout, so a cwd has to exist. */
function checkoutOfFolder(workspace: Checkout, folder: string | undefined): Checkout | undefined {
  const checkout = projectCheckout(workspace, folder);
  return checkout && folder !== undefined && isFolder(folder) ? checkout : undefined;
}

function namedCheckout(workspace: Checkout, value: unknown, home: string | undefined): Checkout | undefined {
  if (typeof value !== 'string') return undefined;
  const path = expandHome(value, home);
  const checkout = projectCheckout(workspace, path);
  return checkout && checkout.path === realPath(path) ? checkout : undefined;
}

function checkoutOfPaths(workspace: Checkout, paths: string[], readOnly = false): Checkout | undefined {
  const holders = paths.filter((path) => isAbsolute(path)).map((path) => projectCheckout(workspace, path));
  const linked = new Set(holders.flatMap((checkout) => (checkout?.kind === 'linked' ? [checkout.path] : [])));
  if (linked.size > 1) {
    throw new Refusal(
      `The call has paths in different worktrees: ${[...linked].join(' and ')}. Make one call for each.`,
    );
  }
  const [first] = holders;
  if (holders.some((checkout) => checkout?.path !== first?.path)) return undefined;
  return first?.kind === 'linked' || (readOnly && holders.length === paths.length) ? first : undefined;
}

async function whereCallerIs(
  workspace: Checkout,
  { recorded }: CallOrigin,
  { listRoots }: RoutingOptions,
): Promise<Choice | undefined> {
  if (recorded) return choose(checkoutOfFolder(workspace, recorded.cwd), recorded.by);
  const uris = (await listRoots?.()) ?? [];
  return choose(uris.map((uri) => checkoutOfFolder(workspace, pathOfUri(uri))).find(Boolean), 'roots');
}

/** `sessionRoot` for a server that has looked its workspace up already. */
export async function sessionRootFrom(
  root: Root,
  own: Checkout,
  call: McpCall,
  options: RoutingOptions,
): Promise<SessionRoot> {
  const origin = await callOrigin(root, call, options.connection);
  const { HOME } = root.env;
  const args = call.arguments ?? {};
  const paths = (options.paths ?? pathArguments(args)).map((path) => expandHome(path, HOME));
  const named =
    choose(namedCheckout(own, args.repo_root, HOME) ?? namedCheckout(own, args.root, HOME), 'argument') ??
    choose(checkoutOfPaths(own, paths, options.readOnly), 'paths');
  const shellCwd = paths.some((path) => !isAbsolute(path)) ? options.shellCwd?.(origin.caller) : undefined;
  const current =
    (await whereCallerIs(own, origin, options)) ??
    choose(checkoutOfFolder(own, shellCwd), 'shell') ??
    ({ path: own.path, rule: 'workspace' } as const);
  return { ...origin, ...(named ?? current), workspace: own.path, callerCheckout: current.path };
}

/** Applies the rules to one call, with no memory of earlier ones. It uses up the call's record. */
export async function sessionRoot(
  root: Root,
  workspace: string,
  call: McpCall,
  options: RoutingOptions = {},
): Promise<SessionRoot> {
  const own = findCheckout(workspace);
  if (own) return sessionRootFrom(root, own, call, options);
  const path = realPath(workspace);
  const origin = await callOrigin(root, call, options.connection);
  return { ...origin, path, rule: 'workspace', workspace: path, callerCheckout: path };
}
