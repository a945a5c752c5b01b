// The owner's layer: would a call destroy or take what is another session's, or another checkout's?
// Every call comes by here, so each rule is loaded only when there is something for it to look at.
import type { Objection } from '../../agents/contract/events.ts';
import { type Checkout, findOutermostCheckout } from '../../checkout/checkout.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import { isKnown } from '../../shell/text.ts';
import type { Change } from '../call.ts';
import type { RuleContext } from '../rules.ts';
import { mayAutostash, type OwnedCall } from './call.ts';

/** An edit in a checkout that the caller shares with others is everyday work. */
function mayHarm({ effect, checkout }: Change, { member, own }: OwnedCall): boolean {
  if (checkout?.commonDir !== member.commonDir || effect.kind === 'new-checkout') return false;
  if (effect.kind === 'git')
    return effect.uncommitted !== undefined || effect.words[0] === 'mv' || mayAutostash(effect);
  const isElsewhere = checkout.kind === 'linked' && checkout.path !== own?.path;
  return isElsewhere || effect.kind === 'delete' || (effect.discards && effect.part !== '');
}

async function judgeIn(call: OwnedCall): Promise<Objection | undefined> {
  const { installs = [], shared = [] } = call.trace;
  const mayShare = installs.length > 0 && listWorktrees(call.member.commonDir).length > 0;
  const install = mayShare ? (await import('../borrowed/installs.ts')).judgeInstalls(call) : undefined;
  if (install) return install;
  const usesStash = shared.some(({ action }) => action.type === 'stash');
  const stash = usesStash ? await (await import('./stash.ts')).judgeStash(call) : undefined;
  const isRisky =
    shared.some(({ action }) => action.type === 'move-worktree') ||
    call.changes.some((change) => mayHarm(change, call));
  if (stash?.decision === 'deny' || !isRisky) return stash;
  if (!(await import('./company.ts')).mayHaveCompany(call)) return stash;
  const work = await (await import('./live-work.ts')).judgeLiveWork(call);
  return stash && work ? { ...work, reason: `${stash.reason}\n${work.reason}` } : (stash ?? work);
}

export async function judgeOwnership({
  root,
  call,
  claim,
  config,
}: RuleContext): Promise<Objection | undefined> {
  const { caller, changes, command, isGuess, ignoresBinding } = call;
  const { mode, shell } = config.editGuard;
  if (mode === 'off' || (command && !shell) || isGuess || ignoresBinding) return undefined;
  const trace = command?.trace ?? { effects: changes.map(({ effect }) => effect) };
  const { shared = [], installs = [] } = command?.trace ?? {};
  const folders = [...shared.map(({ folder }) => folder), ...installs.map(({ cwd }) => cwd)].filter(isKnown);
  const members = new Map<string, Checkout>();
  for (const member of [...changes.map(({ checkout }) => checkout), ...folders.map(findOutermostCheckout)])
    if (member && member.kind !== 'bare') members.set(member.commonDir, member);
  for (const member of members.values()) {
    const isFirm = claim?.own?.commonDir === member.commonDir && !claim.worktree?.inferred;
    const objection = await judgeIn({
      root,
      caller,
      member,
      own: isFirm ? claim.own : undefined,
      changes,
      command,
      trace,
    });
    if (objection) return mode === 'ask' ? { ...objection, decision: mode } : objection;
  }
  return undefined;
}
