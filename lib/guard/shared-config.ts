import { findCheckout, isTrue } from '../checkout/checkout.ts';
import { listCheckouts, repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import type { SharedChange } from '../shell/effects.ts';
import { displayText, isKnown } from '../shell/text.ts';
import { printable } from '../system/text.ts';
import { addsWorktree } from './changes.ts';
import type { Rule } from './rules.ts';

function harmOf({ action }: SharedChange): string | undefined {
  if (action.type !== 'config' || action.value === undefined || action.perWorktree) return undefined;
  if (action.key === 'core.worktree') return "point git at another folder for the main checkout's files";
  return action.key === 'core.bare' && isTrue(action.value)
    ? 'make git take the main checkout for a bare repository'
    : undefined;
}

/** Two settings look like a worktree's own, and break the main checkout. */
export const refuseSharedConfig: Rule = ({ call: { command, changes }, claim, config: { editGuard } }) => {
  if (editGuard.mode === 'off' || !editGuard.shell) return undefined;
  for (const change of command?.trace?.shared ?? []) {
    const [harm, place] = [harmOf(change), change.gitDir ?? change.folder];
    const isNew = changes.some(
      ({ effect }) => effect.kind === 'new-checkout' && !addsWorktree(effect) && contains(effect.path, place),
    );
    const checkout = harm && !isNew && isKnown(place) ? findCheckout(place) : undefined;
    if (!checkout || (checkout.kind !== 'linked' && checkout.commonDir !== claim?.own?.commonDir)) continue;
    if (!listCheckouts(repositoryOf(checkout)).some(({ kind }) => kind === 'main')) continue;
    return {
      decision: editGuard.mode,
      reason:
        `\`${printable(displayText(change.part))}\` writes the config that all checkouts share, and would ${harm}. ` +
        'A worktree needs no such setting. To try it out, use a repository of its own, made with `git init` in a temporary folder.',
    };
  }
  return undefined;
};
