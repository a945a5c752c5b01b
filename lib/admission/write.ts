import type { HookReply, Objection } from '../agents/contract/events.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import type { CallSource } from '../guard/call.ts';
import { claimOf } from '../guard/claim.ts';
import { type Edit, editCall } from '../guard/edit-call.ts';
import { judge } from '../guard/judge.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { admit } from './admit.ts';
import { withWarnings } from './objection.ts';

export const admitEdit = (root: Root, edit: Edit): Promise<HookReply> => admit(root, editCall(root, edit));

/** For a client's tool that deletes the caller's own worktree, wherever the caller stands. */
export async function admitRemoval(root: Root, source: CallSource, tool: string): Promise<HookReply> {
  const standing = findOutermostCheckout(source.cwd);
  const own = standing && claimOf(root, standing, source.cwd, source.caller).own;
  return own ? admitEdit(root, { ...source, tool, paths: [own.path], deleted: [own.path] }) : {};
}

/** What a write of these paths would be told, for a call that may only be a look. It binds nothing. */
export const previewEdit = async (root: Root, edit: Edit): Promise<Objection | undefined> =>
  (await judge(root, editCall(root, { ...edit, isGuess: true }))).objection;

/**
 * Objects when a caller in a linked worktree is about to write into another checkout of the same project.
 * `cwd` and `paths` are absolute. Undefined lets the write pass.
 * With a `caller`, a write in a worktree binds it, and the guard then holds in the main checkout too.
 */
export const guardEdit = async (
  root: Root,
  cwd: string,
  paths: readonly string[],
  caller?: Caller,
): Promise<Objection | undefined> =>
  withWarnings(await admitEdit(root, { cwd, paths, caller, canAsk: true }));
