// When to look for borrowed code. Every command that starts Node comes by here, and usually finds a mark.
import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { CommandDetail } from '../../agents/contract/events.ts';
import { type Checkout, findOutermostCheckout } from '../../checkout/checkout.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import type { Trace } from '../../shell/effects.ts';
import { callerName, recordsFolder } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import { makePrivateFolder } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';
import { describeError } from '../../system/refusal.ts';
import { type Listener, markFile, markOnce } from '../owner/once.ts';

const LINKED_NAMES = /^(node_modules|\.?venv|target)$/;

/** With a `venv`, only that is looked at. The mark comes first, so that a fault is reported only once too. */
async function look(root: Root, listener: Listener, own: Checkout, venv?: string): Promise<string[]> {
  if (own.kind === 'bare' || (own.kind === 'main' && listWorktrees(own.commonDir).length === 0)) return [];
  if (!markOnce(root, listener, ['looked', own.path, venv ?? ''])) return [];
  try {
    const { findBorrowed, findBorrowedIn } = await import('./find.ts');
    return (venv === undefined ? findBorrowed(root, own) : findBorrowedIn(own, venv))
      .filter(({ through }) => markOnce(root, listener, ['borrowed', own.path, through]))
      .map(({ message, next }) => `rootbound: ${message}\nTo give this checkout its own: ${next}`);
  } catch (error) {
    return [`rootbound: ${own.path} was not checked for another checkout's code: ${describeError(error)}`];
  }
}

const lookAgain = (root: Root, listener: Listener, { path }: Checkout): void =>
  rmSync(markFile(root, listener, ['looked', path, '']), { force: true });

/** For a session or a subagent that starts in a checkout, or enters it. */
export async function noticeOfCheckout(
  root: Root,
  listener: Listener,
  own: Checkout,
): Promise<string | undefined> {
  lookAgain(root, listener, own);
  return (await look(root, listener, own)).join('\n') || undefined;
}

/** While it is there, the gate passes none of the caller's commands. */
const requestFile = (root: Root, { caller }: Listener): string =>
  join(recordsFolder(root), `${callerName(caller)}+@look`);

/** For a call that cannot carry a notice, and after which the gate may take its caller to be at home. */
export function requestLook(root: Root, listener: Listener, folder: string): void {
  const own = callerName(listener.caller) === undefined ? undefined : findOutermostCheckout(folder);
  if (own?.kind !== 'linked' || exists(markFile(root, listener, ['looked', own.path, '']))) return;
  makePrivateFolder(recordsFolder(root));
  writeFileSync(requestFile(root, listener), '');
}

/** A link that this command makes is there only for the next, which the gate must then not pass. */
function watchNewLinks(root: Root, listener: Listener, { effects }: Trace): void {
  const request = requestFile(root, listener);
  const linked = effects
    .flatMap((effect) =>
      effect.kind === 'write' && LINKED_NAMES.test(basename(effect.path)) ? effect.anchor : [],
    )
    .flatMap((folder) => findOutermostCheckout(folder) ?? [])
    .filter(({ kind }) => kind === 'linked');
  for (const checkout of linked) lookAgain(root, listener, checkout);
  if (linked.length > 0) writeFileSync(request, '');
  else rmSync(request, { force: true });
}

/** For a command that runs in a worktree which its caller has not met before, or from a venv. */
export async function noticeOfCommand(
  root: Root,
  event: Listener & CommandDetail,
  trace: Trace | undefined,
): Promise<string | undefined> {
  if (callerName(event.caller) === undefined) return undefined;
  const programs = [{ folder: event.folder, venv: undefined, part: '' }, ...(trace?.unseen ?? [])];
  const notices: string[] = [];
  for (const { folder, venv, part } of new Map(
    programs.map((each) => [`${each.folder} ${each.venv}`, each]),
  ).values()) {
    const own = folder === undefined ? undefined : findOutermostCheckout(folder);
    if (own?.kind === 'linked') notices.push(...(await look(root, event, own)));
    // PYTHONPATH comes before an editable install, and is the usual way around one.
    if (own && venv && !part.includes('PYTHONPATH=')) notices.push(...(await look(root, event, own, venv)));
  }
  if (trace) watchNewLinks(root, event, trace);
  return notices.join('\n') || undefined;
}
