import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import type { Checkout } from '../checkout/checkout.ts';
import { expandHome } from '../routing/path-arguments.ts';
import { SOME_FILE } from '../shell/text.ts';
import type { Config } from '../store/config.ts';
import type { Root } from '../store/root.ts';

/** Whether `editGuard.allow` names a real path of a checkout. */
export type Allowance = (path: string, checkout: Checkout) => boolean;

export function allowanceOf(root: Root, { editGuard: { allow } }: Config): Allowance {
  function matcherOf(globs: string[]): Allowance {
    const expanded = globs.map((glob) => expandHome(glob, root.env.HOME).replace(/\/$/, '/**'));
    const matches = picomatch(expanded, { dot: true, nonegate: true });
    // A folder is judged by a file in it, since `dist/` and `docs/**` are written for those.
    return (path, checkout) =>
      [path, join(path, SOME_FILE)].some((one) => matches(relative(checkout.path, one)) || matches(one));
  }
  // In a list, picomatch would take `!docs/api/` to allow all else.
  const isExclusion = (glob: string): boolean => /^![^(]/.test(glob);
  const isNamed = matcherOf(allow.filter((glob) => !isExclusion(glob)));
  const isExcluded = matcherOf(allow.filter(isExclusion).map((glob) => glob.slice(1)));
  return (path, checkout) => isNamed(path, checkout) && !isExcluded(path, checkout);
}
