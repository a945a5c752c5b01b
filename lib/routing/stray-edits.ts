import { relative } from 'node:path';
import picomatch from 'picomatch';
import type { Objection } from '../agents/contract/events.ts';
import { checkoutAt, findCheckout } from '../checkout/checkout.ts';
import { isIgnored, placeAt } from '../checkout/git.ts';
import { repath } from '../paths/containment.ts';
import { readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { isConflicted } from './checkout-state.ts';
import { expandHome } from './path-arguments.ts';

/** A real path, and the checkout that holds it, which is not the writer's. */
export interface StrayEdit {
  path: string;
  checkout: string;
}

export type EditVerdict = Objection;

/** Asks the nearest repository, which for a file in a submodule is the submodule. */
export async function isIgnoredThere(root: Root, { path, checkout }: StrayEdit): Promise<boolean> {
  const nearest = findCheckout(path)?.path ?? checkout;
  return path !== nearest && isIgnored(placeAt(root, nearest), relative(nearest, path));
}

export interface EditRules {
  mode: EditVerdict['decision'];
  /** Whether shell commands are guarded too. */
  shell: boolean;
  isAllowed(stray: StrayEdit): boolean;
}

/** The guard's settings for the worktree `own`. Undefined when the guard is off. */
export function editRules(root: Root, own: string): EditRules | undefined {
  const { mode, allow, shell } = readConfig(root, own).editGuard;
  if (mode === 'off') return undefined;
  const globs = allow.map((glob) => expandHome(glob, root.env.HOME).replace(/\/$/, '/**'));
  const matches = picomatch(globs, { dot: true });
  return {
    mode,
    shell,
    isAllowed: ({ path, checkout }) => matches(relative(checkout, path)) || matches(path),
  };
}

export const strayReason = (own: string, { path, checkout }: StrayEdit): string =>
  `This session works in the worktree ${own}, but ${path} belongs to another checkout, ${checkout}.`;

/** Applies the settings to writes that leave the worktree `own`. */
export async function judgeStrayEdits(
  root: Root,
  own: string,
  strays: StrayEdit[],
): Promise<EditVerdict | undefined> {
  const rules = editRules(root, own);
  if (!rules) return undefined;
  for (const stray of strays) {
    if (rules.isAllowed(stray) || (await isIgnoredThere(root, stray))) continue;
    const holder = checkoutAt(stray.checkout);
    if (holder && (await isConflicted(root, holder, stray.path))) continue;
    const meant = repath(stray.path, stray.checkout, own);
    return { decision: rules.mode, reason: `${strayReason(own, stray)} You probably meant ${meant}` };
  }
  return undefined;
}
