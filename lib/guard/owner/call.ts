// A call, as the rules for other sessions' work see it.
import type { Checkout } from '../../checkout/checkout.ts';
import type { Effect, GitCall, Origin, SharedChange, Trace, Unseen } from '../../shell/effects.ts';
import type { Caller } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import type { Change, TracedCommand } from '../call.ts';

export interface OwnedCall {
  root: Root;
  caller: Caller | undefined;
  /** Any checkout of the project. */
  member: Checkout;
  /** The worktree to which the caller is firmly bound. One that it has only reached into from main is not that. */
  own: Checkout | undefined;
  changes: Change[];
  /** Undefined for an edit. */
  command: Pick<TracedCommand, 'text' | 'folder'> | undefined;
  /** For an edit there are only `effects`. */
  trace: Pick<Trace, 'effects'> & Partial<Trace>;
}

export type Step =
  | Exclude<Effect, { kind: 'new-checkout' }>
  | (SharedChange & { kind: 'shared' })
  | (Unseen & { kind: 'unseen' });

export const mayAutostash = ({ words: [verb = '', ...rest] }: GitCall): boolean =>
  /^(rebase|merge|pull)$/.test(verb) &&
  !rest.some((word) => /^--(abort|continue|skip|quit|edit-todo)$/.test(word));

/** It leaves each file as it is. `reset --merge` and `merge --abort` reach the same ones, but wipe them. */
export const onlyUnstages = ({ uncommitted, words }: GitCall): boolean =>
  uncommitted?.fate === 'discarded' &&
  uncommitted.kinds.join() === 'staged' &&
  !words.some((word) => /^--(merge|abort|skip)$/.test(word));

/** What a call does, in order. A `git stash` is listed once, as a change to what is shared. */
export function stepsOf({ effects, shared = [], unseen = [] }: OwnedCall['trace']): Step[] {
  const isListed = (effect: Effect, index: number): boolean => {
    const before = effects[index - 1];
    // One git command can have several actions.
    const isRepeat = effect.kind === 'git' && before?.kind === 'git' && before.words === effect.words;
    return !isRepeat && !(effect.kind === 'git' && effect.words[0] === 'stash');
  };
  return [
    ...effects.filter(isListed).filter((effect) => effect.kind !== 'new-checkout'),
    ...shared
      .filter(({ action }) => action.type === 'stash' || action.type === 'move-worktree')
      .map((each) => ({ ...each, kind: 'shared' as const })),
    ...unseen.map((each) => ({ ...each, kind: 'unseen' as const })),
  ].sort((a: Origin, b: Origin) => a.order - b.order);
}
