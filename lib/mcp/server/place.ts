// Which checkout a call is for, and what its result says about that.
import { isAbsolute, relative } from 'node:path';
import { routeCall } from '../../admission/route.ts';
import { checkoutAt, findCheckout } from '../../checkout/checkout.ts';
import { contains, typedPath } from '../../paths/containment.ts';
import { expandHome } from '../../routing/path-arguments.ts';
import { projectCheckout } from '../../routing/project-checkout.ts';
import type { SessionRoot } from '../../routing/session-root.ts';
import { type Caller, callerName } from '../../store/cwd-records.ts';
import { realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { printable } from '../../system/text.ts';
import type { ServeCall } from './call.ts';

export interface Place extends SessionRoot {
  /** Tells the caller from every other session and subagent. */
  callerId: string;
  /** Whether one of the call's paths is relative. */
  hasRelativePath: boolean;
}

interface Routing {
  paths: string[];
  readOnly: boolean;
  /** Lets the caller's last shell cwd decide, if nothing else does. */
  followShell?: boolean;
}

export async function placeOf(call: ServeCall, { paths, readOnly, followShell }: Routing): Promise<Place> {
  const { root, folder, shellCwds } = call.service;
  const callerIdOf = (caller: Caller | undefined): string => (caller && callerName(caller)) ?? call.sessionId;
  const routed = await routeCall(root, folder, call.params, {
    paths,
    readOnly,
    listRoots: call.listRoots,
    connection: call.connection,
    shellCwd: followShell ? (caller) => shellCwds.get(callerIdOf(caller)) : undefined,
  });
  const expanded = (path: string): string => expandHome(path, root.env.HOME);
  const named = call.params.arguments?.repo_root;
  if (typeof named === 'string' && named !== '') {
    if (!isAbsolute(expanded(named)) || realPath(expanded(named)) !== routed.path) {
      throw new Refusal(
        `repo_root ${named} is not a checkout of the project in ${routed.workspace}. Give the absolute path of one.`,
      );
    }
  }
  const hasRelativePath = paths.some((path) => !isAbsolute(expanded(path)));
  return { ...routed, callerId: callerIdOf(routed.caller), hasRelativePath };
}

/** The project's checkout that holds a real path or, if the project is a plain folder, that folder. */
export function holderOf({ workspace }: Place, path: string): string | undefined {
  const own = findCheckout(workspace);
  if (own) return projectCheckout(own, path)?.path;
  return contains(workspace, path) ? workspace : undefined;
}

export const resolveIn = (call: ServeCall, { path }: Place, typed: string): string =>
  realPath(typedPath(typed, path, call.service.root.env.HOME ?? '/'));

/** The real path of a file to read or edit, and the checkout that holds it. */
export function projectFile(call: ServeCall, place: Place, typed: string): { file: string; holder: string } {
  const file = resolveIn(call, place, typed);
  const holder = holderOf(place, file);
  if (holder === undefined) {
    throw new Refusal(
      `${typed === file ? file : `${typed} leads to ${file}, which`} is outside this project's checkouts.`,
    );
  }
  if (relative(holder, file).toLowerCase().split('/').includes('.git')) {
    throw new Refusal(`${file} is one of git's own files, and no part of a checkout.`);
  }
  return { file, holder };
}

/** A result from `holder`, with what the model has to know if that is not the workspace. */
export function withCheckoutNote(text: string, place: Place, holder: string | undefined): string {
  if (holder === undefined || holder === place.workspace) return text;
  const wasResolved = place.hasRelativePath && holder === place.path && checkoutAt(holder)?.kind === 'linked';
  const note = wasResolved ? [`The relative path was resolved against worktree ${printable(holder)}`] : [];
  return [`repo_root: ${printable(holder)}`, ...note, text].join('\n');
}
