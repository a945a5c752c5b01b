// A session from main that has gone to a worktree, and has changed nothing there yet. A look is no visit.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Checkout, findOutermostCheckout } from '../checkout/checkout.ts';
import type { Trace } from '../shell/effects.ts';
import { type Caller, recordsFolder } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { unlessMissing } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';

const markOf = (root: Root, { sessionId }: Caller): string =>
  join(recordsFolder(root), `${sessionId}+@visit`);

function linkedAt(cwd: string): Checkout | undefined {
  const checkout = findOutermostCheckout(cwd);
  return checkout?.kind === 'linked' ? checkout : undefined;
}

/** The worktree that the session has gone to, if it still stands there. */
export function visitedWorktree(root: Root, caller: Caller, cwd: string): Checkout | undefined {
  if (!isPlainName(caller.sessionId)) return undefined;
  const path = unlessMissing(() => readFileSync(markOf(root, caller), 'utf8'));
  const standing = path === undefined ? undefined : linkedAt(cwd);
  return standing?.path === path ? standing : undefined;
}

export function endVisit(root: Root, caller: Caller): void {
  if (isPlainName(caller.sessionId) && caller.agentId === undefined)
    rmSync(markOf(root, caller), { force: true });
}

/** Where a command ends with a `cd`. Nothing is run there, so the move is meant for the calls that follow. */
function destinationOf({ runs }: Trace): string | undefined {
  const last = runs.findLast(({ words }) => words[0] !== 'pwd');
  const [verb, ...rest] = last?.words ?? [];
  return last && verb === 'cd' && !last.nested ? resolve(last.cwd, rest.at(-1) ?? '/') : undefined;
}

/** For a command that is about to start in `cwd`. */
export function noteVisit(root: Root, caller: Caller, cwd: string, trace: Trace): void {
  if (!isPlainName(caller.sessionId) || caller.agentId !== undefined) return;
  const destination = destinationOf(trace);
  const entered = destination === undefined ? undefined : linkedAt(destination);
  if (entered) {
    makePrivateFolder(recordsFolder(root));
    writeFileSync(markOf(root, caller), entered.path);
  } else if (destination !== undefined || !visitedWorktree(root, caller, cwd)) endVisit(root, caller);
}
