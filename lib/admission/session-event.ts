// How the start of a session, and the client's own moves between worktrees, bear on its binding.
import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { agentNamed } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { type Checkout, checkoutHolding, findOutermostCheckout } from '../checkout/checkout.ts';
import { listWorktrees } from '../checkout/pointers.ts';
import { bindTo, endBinding, projectOf, storeBinding } from '../guard/binding.ts';
import { claimOf, followsParent, markStartedOutside } from '../guard/claim.ts';
import { recoveryAdvice } from '../guard/recovery-advice.ts';
import { readBinding } from '../store/bindings.ts';
import { readConfig } from '../store/config.ts';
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

/** For the start of a session or a subagent, and for the client's tools that enter and leave a worktree. */
export async function admitSessionEvent(root: Root, agent: string, event: HookEvent): Promise<HookReply> {
  const standing = checkoutOf(event.cwd);
  if (event.kind !== 'session' || event.cause === 'compacted') return {};
  const { caller, cause } = event;
  const isSubagent = caller.agentId !== undefined;
  if (standing?.kind !== 'linked' && !isSubagent) markStartedOutside(root, caller);
  if (!standing) return {};
  const project = projectOf(standing);
  if (cause === 'forked' && standing.kind !== 'linked' && !readBinding(root, caller, project)) {
    const fork = { agent, transcript: event.transcript };
    await storeBinding(root, caller, { project, worktree: undefined, fork });
  }
  if (cause === 'exited') await endBinding(root, caller, project);
  if (standing.kind !== 'linked')
    return cause === 'resumed' ? resumedInMain(root, agent, event, standing) : {};
  if (isSubagent && cause !== 'entered' && followsParent(root, caller, standing)) return {};
  // The user has freed it, and that lasts until it writes there.
  if (cause === 'resumed' && readBinding(root, caller, project)?.left?.path === standing.path) return {};
  const cameFromMain =
    cause === 'entered' || (!isSubagent && checkoutOf(event.launchFolder)?.kind === 'main');
  await bindTo(root, caller, standing, { origin: cameFromMain ? 'main' : 'worktree' });
  return {};
}
