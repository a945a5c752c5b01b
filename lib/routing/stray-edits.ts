import { relative } from 'node:path';
import picomatch from 'picomatch';
import { findCheckout } from '../checkout/checkout.ts';
import { isIgnored, placeAt } from '../checkout/git.ts';
import { repath } from '../paths/containment.ts';
import { readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { expandHome } from './path-arguments.ts';

/** A real path, and the checkout that holds it, which is not the writer's. */
export interface StrayEdit {
  path: string;
  checkout: string;
}

export interface EditVerdict {
  decision: 'deny' | 'ask';
  reason: string;
}

/** Asks the nearest repository, which for a file in a submodule is the submodule. */
async function isIgnoredThere(root: Root, { path, checkout }: StrayEdit): Promise<boolean> {
  const nearest = findCheckout(path)?.path ?? checkout;
  return path !== nearest && isIgnored(placeAt(root, nearest), relative(nearest, path));
}

/** Applies the settings to writes that leave the worktree `own`. */
export async function judgeStrayEdits(
  root: Root,
  own: string,
  strays: StrayEdit[],
): Promise<EditVerdict | undefined> {
  const { mode, allow } = readConfig(root, own).editGuard;
  if (mode === 'off') return undefined;
  const globs = allow.map((glob) => expandHome(glob, root.env.HOME).replace(/\/$/, '/**'));
  const isAllowed = picomatch(globs, { dot: true });
  for (const stray of strays) {
    const { path, checkout } = stray;
    if (isAllowed(relative(checkout, path)) || isAllowed(path) || (await isIgnoredThere(root, stray)))
      continue;
    return {
      decision: mode,
      reason:
        `This session works in the worktree ${own}, but ${path} belongs to another checkout, ${checkout}. ` +
        `You probably meant ${repath(path, checkout, own)}`,
    };
  }
  return undefined;
}
