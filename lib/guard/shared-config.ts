import { dirname } from 'node:path';
import { findCheckout, isTrue } from '../checkout/checkout.ts';
import { readCoreSetting } from '../checkout/pointers.ts';
import { listCheckouts, repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import type { SharedChange } from '../shell/effects.ts';
import { displayText, isKnown } from '../shell/text.ts';
import { printable } from '../system/text.ts';
import type { Change } from './call.ts';
import { addsWorktree } from './changes.ts';
import type { Rule } from './rules.ts';

const HARMS = {
  bare: 'make git take the main checkout for a bare repository',
  worktree: "point git at another folder for the main checkout's files",
};

interface HarmfulSetting {
  key: keyof typeof HARMS;
  /** A path in the repository, and the part of the command that sets it. */
  place: string;
  part: string;
}

function setByGit({ action, gitDir, folder, part }: SharedChange): HarmfulSetting[] {
  if (action.type !== 'config' || action.value === undefined || action.perWorktree) return [];
  const place = gitDir ?? folder;
  if (action.key === 'core.worktree') return [{ key: 'worktree', place, part }];
  return action.key === 'core.bare' && isTrue(action.value) ? [{ key: 'bare', place, part }] : [];
}

/** For a write to the file itself. A setting that is there already may be named in order to take it out. */
function setInFile({ effect }: Change, input: unknown): HarmfulSetting[] {
  if (effect.kind !== 'write' || !effect.path.endsWith('/.git/config')) return [];
  const [place, text] = [dirname(effect.path), JSON.stringify(input)];
  const { part } = effect;
  if (/bare ?= ?(true|yes|on|1)\b/i.test(text) && !isTrue(readCoreSetting(place, 'bare')))
    return [{ key: 'bare', place, part }];
  const setsTop = /worktree ?= ?\S/i.test(text) && readCoreSetting(place, 'worktree') === undefined;
  return setsTop ? [{ key: 'worktree', place, part }] : [];
}

/** Two settings look like a worktree's own, and break the main checkout. */
export const refuseSharedConfig: Rule = ({
  call: { command, changes, input },
  claim,
  config: { editGuard },
}) => {
  if (editGuard.mode === 'off' || (command && !editGuard.shell)) return undefined;
  const settings = [
    ...(command?.trace?.shared ?? []).flatMap(setByGit),
    ...changes.flatMap((change) => setInFile(change, input)),
  ];
  for (const { key, place, part } of settings) {
    const isNew = changes.some(
      ({ effect }) => effect.kind === 'new-checkout' && !addsWorktree(effect) && contains(effect.path, place),
    );
    const checkout = !isNew && isKnown(place) ? findCheckout(place) : undefined;
    if (!checkout || (checkout.kind !== 'linked' && checkout.commonDir !== claim?.own?.commonDir)) continue;
    if (!listCheckouts(repositoryOf(checkout)).some(({ kind }) => kind === 'main')) continue;
    return {
      decision: editGuard.mode,
      reason:
        `${part ? `\`${printable(displayText(part))}\`` : 'This edit'} sets core.${key} in the config that all checkouts share, and would ${HARMS[key]}. ` +
        'A worktree needs no such setting. To try it out, use a repository of its own, made with `git init` in a temporary folder.',
    };
  }
  return undefined;
};
