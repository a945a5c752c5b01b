// An install that is run in another checkout writes only files that git ignores, but takes away packages that are in use.
import { join } from 'node:path';
import { type Checkout, checkoutHolding } from '../../checkout/checkout.ts';
import type { Install } from '../../shell/effects.ts';
import { exists, isFolder, realPath } from '../../system/files.ts';
import type { CheckoutChange } from '../call.ts';
import { installTop } from './node.ts';

export const isForPython = ({ tool }: Install): boolean => /^(pip|uv|poetry|pdm)$/.test(tool);

/** Whether it takes packages out of a venv. PDM's `sync` only adds, unless it is told to clean. */
export const takesOut = ({ tool, verb }: Install): boolean =>
  (tool === 'pdm' ? /remove|--clean|--only-keep/ : /sync|remove|uninstall|--clear/).test(verb);

/** The folder that is there now and may lose packages. In a workspace it may be the one at the top. */
function emptiedBy(install: Install, there: Checkout): string | undefined {
  const { path, cwd } = install;
  if (isForPython(install)) return takesOut(install) && exists(path) ? path : undefined;
  return [path, realPath(join(installTop(there, cwd) ?? cwd, 'node_modules'))].find(exists);
}

/** Each counts as a deletion, so the caller's binding and `editGuard.allow` decide. */
export const installsElsewhere = (own: Checkout, installs: Install[]): CheckoutChange[] =>
  installs.flatMap((install) => {
    const { part, cwd, order, conditional, typed } = install;
    // A folder that is not there yet has no packages, and may become a checkout of its own.
    const there = isFolder(cwd) ? checkoutHolding(own.commonDir, cwd) : undefined;
    const path = there && there.kind !== 'bare' && there.path !== own.path && emptiedBy(install, there);
    if (!path || checkoutHolding(own.commonDir, path)?.path !== there.path) return [];
    const origin = { part, cwd, order, conditional };
    return {
      effect: { kind: 'delete', path, anchor: path, typed, discards: true, ...origin },
      checkout: there,
    };
  });
