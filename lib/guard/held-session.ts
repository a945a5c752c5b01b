// What becomes of a call that changes a checkout other than its caller's own.
import type { Objection } from '../agents/contract/events.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { branchOf } from '../checkout/project.ts';
import type { BoundWorktree } from '../store/bindings.ts';
import { quickDigest } from '../store/call-records.ts';
import type { Config } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import { storeBinding } from './binding.ts';
import type { Call, CheckoutChange } from './call.ts';
import type { Claim } from './claim.ts';
import { firstForbidden } from './exceptions.ts';
import { hasBranchLanded, hasWorktreeLanded } from './landed.ts';
import { describeStray } from './reasons.ts';
import { describeGone, describeRemains, isInRemains } from './removed-worktree.ts';
import { recoveryAdvice } from './recovery-advice.ts';

interface StrayCall {
  root: Root;
  call: Call;
  claim: Claim;
  config: Config;
  strays: CheckoutChange[];
}

/** `released` lets the call through and ends the binding. Undefined lets it through, and the binding stays. */
type StrayVerdict = Objection | 'released' | undefined;

const REMEMBERED_REFUSALS = 20;

/** Refuses a call, and lets its repeat through. Two hooks that see one call have one id for it. */
async function refuseOnce(
  { root, call: { caller, callId, input, isGuess }, claim: { project }, config }: StrayCall,
  worktree: BoundWorktree,
  reason: string,
): Promise<StrayVerdict> {
  if (config.editGuard.mode === 'ask' || !caller || isGuess) return { decision: 'ask', reason };
  const digest = quickDigest(input);
  const earlier = worktree.refused?.find((one) => one.digest === digest);
  if (earlier && (callId === undefined || earlier.callId !== callId)) return 'released';
  const refused = [...(worktree.refused ?? []), { digest, callId }].slice(-REMEMBERED_REFUSALS);
  try {
    if (!earlier) await storeBinding(root, caller, { project, worktree: { ...worktree, refused } });
  } catch (error) {
    return { decision: 'deny', reason: `${reason}\nA repeat will be refused too: ${describeError(error)}` };
  }
  return {
    decision: 'deny',
    reason: `${reason}\nIf you did mean it, make the same call again, and it will go through.`,
  };
}

/** Whether a change only checks out this branch, or makes it. */
const switchesTo = (branch: string | undefined, { effect }: CheckoutChange): boolean =>
  effect.kind === 'git' &&
  !effect.uncommitted &&
  /^(checkout|switch)$/.test(effect.words[0] ?? '') &&
  effect.words.slice(1).find((word) => !word.startsWith('-')) === branch;

async function judgeWithoutWorktree(
  stray: StrayCall,
  decision: Objection['decision'],
): Promise<StrayVerdict> {
  const { root, call, claim, config, strays } = stray;
  const { project, worktree, left } = claim;
  const folder = (worktree ?? left)?.path ?? '';
  const misplaced = strays.find((change) => isInRemains(folder, change));
  if (misplaced) {
    const reason = await describeRemains(root, claim, folder, misplaced);
    return { decision, reason: [reason, ...recoveryAdvice(root, claim, call.cwd)].join('\n') };
  }
  if (!worktree) return undefined;
  const { path, mayBeGone, branch } = worktree;
  const inMain = strays.filter(
    (change) => change.checkout.kind === 'main' && !(path === project && switchesTo(branch, change)),
  );
  const forbidden = await firstForbidden(root, config, inMain);
  if (!forbidden) return undefined;
  const isDone =
    branch !== undefined &&
    (branch === branchOf(forbidden.checkout) ||
      (await hasBranchLanded(root, project, branch).catch(() => false)));
  if (mayBeGone || isDone) return 'released';
  return refuseOnce(stray, worktree, await describeGone(root, claim, worktree, forbidden.checkout));
}

function whyBound({ worktree }: Claim): string[] {
  if (!worktree) return [];
  return worktree.origin === 'main'
    ? ['It is bound to that worktree until the work there is committed and merged.']
    : ['It was started in a worktree, and stays bound wherever it stands or is resumed.'];
}

async function judgeWithWorktree(
  stray: StrayCall,
  own: Checkout,
  decision: Objection['decision'],
): Promise<StrayVerdict> {
  const { root, call, claim, config, strays } = stray;
  const { project, worktree } = claim;
  const forbidden = await firstForbidden(root, config, strays);
  if (!forbidden) return undefined;
  const mayLand = worktree?.origin === 'main';
  if (mayLand && (await hasWorktreeLanded(root, project, own, worktree).catch(() => false)))
    return 'released';
  const reason = await describeStray(root, call, own, forbidden);
  if (worktree?.inferred && decision === 'deny') return refuseOnce(stray, worktree, reason);
  return {
    decision,
    reason: [reason, ...whyBound(claim), ...recoveryAdvice(root, claim, call.cwd)].join('\n'),
  };
}

export async function judgeStrays(stray: StrayCall): Promise<StrayVerdict> {
  const { mode, shell } = stray.config.editGuard;
  if (mode === 'off' || (stray.call.command && !shell)) return undefined;
  return stray.claim.own
    ? judgeWithWorktree(stray, stray.claim.own, mode)
    : judgeWithoutWorktree(stray, mode);
}
