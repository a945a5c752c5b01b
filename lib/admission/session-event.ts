// How the start of a session, and the client's own moves between worktrees, bear on its binding.
import { basename, isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { agentNamed } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { type Checkout, checkoutHolding, findOutermostCheckout } from '../checkout/checkout.ts';
import { listWorktrees } from '../checkout/pointers.ts';
import { bindTo, boundCheckout, endBinding, projectOf, storeBinding } from '../guard/binding.ts';
import { claimOf, followsParent, markStartedOutside } from '../guard/claim.ts';
import { landedHead } from '../guard/landed.ts';
import { recoveryAdvice } from '../guard/recovery-advice.ts';
import { readBinding } from '../store/bindings.ts';
import { readConfig } from '../store/config.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';

const checkoutOf = (folder: string): Checkout | undefined =>
  isAbsolute(folder) ? findOutermostCheckout(folder) : undefined;

function sessionInWorktrees(root: Root, agent: string, id: string, main: Checkout): Session | undefined {
  const folders = listWorktrees(main.commonDir).map(({ path }) => path);
  const sessions = folders.length > 0 ? agentNamed(agent).sessions.list(root, folders) : [];
  return sessions.find((session) => session.id === id);
}

/** A session from before `init`, or from another machine, has no binding yet. Its transcript says where it began. */
async function resumedInMain(
  root: Root,
  agent: string,
  event: HookEvent,
  main: Checkout,
): Promise<HookReply> {
  const { caller, cwd } = event;
  const session = sessionInWorktrees(root, agent, caller.sessionId, main);
  const folder = session?.worktree?.path ?? session?.cwd;
  const home = folder === undefined ? undefined : checkoutHolding(main.commonDir, folder);
  if (home?.kind === 'linked' && !readBinding(root, caller, projectOf(main)))
    await bindTo(root, caller, home, { origin: session?.worktree ? 'main' : 'worktree' });
  // The client itself takes such a session back into its worktree.
  if (session?.worktree) return {};
  const claim = claimOf(root, main, cwd, caller);
  const { own, worktree } = claim;
  if (!own || worktree?.origin !== 'worktree' || readConfig(root, own.path).editGuard.mode === 'off')
    return {};
  const notice = [
    `rootbound: this session works in the worktree ${own.path}, but was resumed in ${main.path}. It may not change that checkout.`,
    ...recoveryAdvice(root, claim, cwd),
  ].join('\n');
  return { notice, context: notice };
}

/** A session that started in a worktree is bound to that again, wherever the client puts it. */
async function leaveWorktree(root: Root, caller: Caller, project: string): Promise<void> {
  const { worktree } = readBinding(root, caller, project) ?? {};
  const name = worktree?.returnsTo;
  const home = worktree && name ? boundCheckout({ project, worktree: { ...worktree, name } }) : undefined;
  await (home ? bindTo(root, caller, home, { returnsTo: name }) : endBinding(root, caller, project));
}

async function bindAtStart(
  root: Root,
  event: HookEvent,
  worktree: Checkout,
  hasEntered: boolean,
): Promise<void> {
  const { caller, launchFolder } = event;
  const before = readBinding(root, caller, projectOf(worktree))?.worktree;
  const isFromMain =
    hasEntered || (caller.agentId === undefined && checkoutOf(launchFolder)?.kind === 'main');
  const isNew = before?.name !== basename(worktree.gitDir);
  await bindTo(root, caller, worktree, {
    origin: isFromMain ? 'main' : 'worktree',
    heldAt: isFromMain && isNew ? await landedHead(root, worktree).catch(() => undefined) : undefined,
    returnsTo:
      hasEntered && isNew && before?.origin === 'worktree' ? (before.returnsTo ?? before.name) : undefined,
  });
}

/** For the start of a session or a subagent, and for the client's tools that enter and leave a worktree. */
export async function admitSessionEvent(root: Root, agent: string, event: HookEvent): Promise<HookReply> {
  const standing = checkoutOf(event.cwd);
  if (event.kind !== 'session' || event.cause === 'compacted') return {};
  const { caller, cause } = event;
  const isOwn =
    standing?.kind === 'linked' &&
    (caller.agentId === undefined || cause === 'entered' || !followsParent(root, caller, standing));
  if (!isOwn) markStartedOutside(root, caller);
  if (!standing) return {};
  const project = projectOf(standing);
  if (cause === 'forked' && !isOwn && !readBinding(root, caller, project)) {
    const fork = { agent, transcript: event.parentIn ?? event.transcript };
    await storeBinding(root, caller, { project, worktree: undefined, fork });
  }
  if (cause === 'exited') await leaveWorktree(root, caller, project);
  if (!isOwn) return cause === 'resumed' ? resumedInMain(root, agent, event, standing) : {};
  const binding = readBinding(root, caller, project);
  // The user has freed it, and that lasts until it writes there.
  if (cause === 'resumed' && binding?.left?.path === standing.path) return {};
  // The client has put it back where it stood before, and it may only have been looking.
  if (cause === 'exited' && (binding?.worktree || checkoutOf(event.launchFolder)?.path !== standing.path))
    return {};
  await bindAtStart(root, event, standing, cause === 'entered');
  return {};
}
