// The save points at a prompt, and at the end of a turn, a subagent or a session.
import { isAbsolute, join } from 'node:path';
import type { HookEvent, HookReply, HookScript } from '../agents/contract/events.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { claimOf } from '../guard/claim.ts';
import { saveWithin } from '../saves/making/background.ts';
import { readMakers, savingMarked, touchedBy } from '../saves/marks.ts';
import { claimHookOutput } from '../store/hook-output.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';
import { asNotice } from './save-call.ts';
import { checkoutsHolding } from './save-plan.ts';

/** With the start of Node, and a flush of what was read by then, a prompt waits less than two seconds. */
const PROMPT_WAIT_MS = 1300;
/** A worktree may be removed as soon as the turn has ended. */
const END_WAIT_MS = 5000;

export async function saveTurn(
  root: Root,
  event: HookEvent,
  script: HookScript,
  waitMs = script === 'user-prompt-submit' ? PROMPT_WAIT_MS : END_WAIT_MS,
): Promise<HookReply> {
  const { caller, cwd, agent } = event;
  const session = caller.sessionId;
  const isPrompt = script === 'user-prompt-submit';
  const isSubagent = caller.agentId !== undefined;
  const standing = isAbsolute(cwd) && isFolder(cwd) ? findOutermostCheckout(cwd) : undefined;
  const own = standing && claimOf(root, standing, cwd, caller).own;
  // No client shows what a hook says at the end of a session.
  const mayTell = (): boolean => script !== 'session-end' && !isSubagent && claimHookOutput(root, event);
  const attempts = await savingMarked(root, session, isSubagent, () => {
    // A turn that was interrupted has no end, and what changed since may be the user's.
    const makers = { ...readMakers(root, session), ...(isPrompt && { ranSinceMs: undefined }) };
    const request = {
      moment: isPrompt ? ('prompt' as const) : ('turn-end' as const),
      agent,
      session,
      makers,
      mayTell,
    };
    const places = [standing ?? [], own ?? []].flat().map(({ path }) => join(path, '.git'));
    const checkouts = checkoutsHolding([...places, ...touchedBy(root, session)]).filter(
      ({ kind }) => kind !== 'bare',
    );
    return Promise.all(checkouts.map((checkout) => saveWithin(root, { ...request, checkout }, waitMs)));
  });
  return { notice: asNotice(attempts.flatMap(({ notices }) => notices)) };
}
