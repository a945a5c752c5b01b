// The first rule: a caller that belongs to a worktree changes no other checkout of that project.
import { basename } from 'node:path';
import type { Objection } from '../agents/contract/events.ts';
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { branchOf } from '../checkout/project.ts';
import { quickDigest } from '../store/call-records.ts';
import type { Config } from '../store/config.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';
import { bindTo, endBinding } from './binding.ts';
import type { Call, CheckoutChange } from './call.ts';
import { addsWorktree, removesCheckout } from './changes.ts';
import type { Claim } from './claim.ts';
import { visitedWorktree } from './visit.ts';

export interface PlaceVerdict {
  objection: Objection | undefined;
  /** Makes, moves or ends the binding, once the call is known to run. */
  updateBinding(): Promise<void>;
}

/** Keeps the binding's terms, and notes the worktree's present branch. */
async function renew(
  root: Root,
  caller: Caller,
  claim: Claim,
  own: Checkout,
  changes: CheckoutChange[],
): Promise<void> {
  const ownChanges = changes.filter(({ checkout }) => checkout.path === own.path);
  const { inferred, mayBeGone, refused } = claim.worktree ?? {};
  if (ownChanges.length === 0 && !mayBeGone) return;
  await bindTo(root, claim.holder ?? caller, own, {
    inferred,
    mayBeGone: ownChanges.some(removesCheckout),
    // After more work in the worktree, the same slip is no repeat.
    refused: ownChanges.length === 0 ? refused : undefined,
  });
}

/** Binds a caller that is free, or has just been released, to the worktree that its call works in. */
async function infer(
  root: Root,
  caller: Caller,
  call: Call,
  member: Checkout,
  claim: Claim,
  isReleased: boolean,
): Promise<void> {
  const { project, worktree, left } = claim;
  const mayBind = call.changes.some(
    ({ effect, checkout }) => checkout?.kind === 'linked' || addsWorktree(effect),
  );
  const target = mayBind
    ? await (await import('./inference.ts')).worktreeWorkedIn(root, call, member)
    : undefined;
  if (target) {
    const terms =
      left?.path === target.path ? { origin: left.origin, inferred: left.inferred } : { inferred: true };
    // A second hook that sees this call must not take its change to main for a slip.
    const refused = call.changes.some(({ checkout }) => checkout?.kind === 'main')
      ? [{ digest: quickDigest(call.input) }]
      : undefined;
    await bindTo(root, caller, target, { ...terms, refused, mayBeGone: !isFolder(target.gitDir) });
  } else if (isReleased) {
    const hasRemains = worktree && isFolder(worktree.path) && !checkoutAt(worktree.path);
    await endBinding(root, caller, project, hasRemains ? worktree : undefined);
  }
}

/** While a free session stands in a worktree that it has gone to, it is judged as if its binding were inferred. */
function withVisit(root: Root, { cwd, changes }: Call, member: Checkout, claim: Claim): Claim {
  const { own, worktree, left, holder } = claim;
  const isFree = holder && !own && !worktree && !left && changes.length > 0;
  const visited = isFree ? visitedWorktree(root, holder, cwd) : undefined;
  if (visited?.commonDir !== member.commonDir) return claim;
  const { path, gitDir } = visited;
  const terms = { origin: 'main', inferred: true, branch: branchOf(visited) } as const;
  return { ...claim, own: visited, worktree: { path, name: basename(gitDir), ...terms } };
}

/** Judges what a call does to the project of `member`, in which the caller has this claim. */
export async function judgePlace(
  root: Root,
  call: Call,
  member: Checkout,
  stored: Claim,
  config: Config,
): Promise<PlaceVerdict> {
  const claim = withVisit(root, call, member, stored);
  const { own, worktree, left } = claim;
  const changes = call.changes.filter(
    (change): change is CheckoutChange => change.checkout?.commonDir === member.commonDir,
  );
  const strays =
    (own ?? worktree ?? left) ? changes.filter(({ checkout }) => checkout.path !== own?.path) : [];
  const installs = call.command?.trace?.installs.filter(({ cwd }) => cwd !== own?.path) ?? [];
  if (own && installs.length > 0)
    strays.push(...(await import('./borrowed/elsewhere.ts')).installsElsewhere(own, installs));
  // Globs and git are slow to load, and the usual call needs neither.
  const verdict =
    strays.length > 0
      ? await (await import('./held-session.ts')).judgeStrays({ root, call, claim, config, strays })
      : undefined;
  const isReleased = verdict === 'released';
  const caller = call.ignoresBinding ? undefined : call.caller;
  return {
    objection: isReleased ? undefined : verdict,
    async updateBinding() {
      if (!caller) return;
      await (stored.own && !isReleased
        ? renew(root, caller, stored, stored.own, changes)
        : infer(root, caller, call, member, stored, isReleased));
    },
  };
}
