import { relative } from 'node:path';
import picomatch from 'picomatch';
import { checkoutHolding } from '../../checkout/checkout.ts';
import { contains, typedPath } from '../../paths/containment.ts';
import { exists, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { Tree } from '../tree.ts';

/** Whether a file, given relative to its tree, is to be searched. */
export type Scope = (file: string) => boolean;

function scopeOfPath({ root, path: top, checkout }: Tree, typed: string): Scope {
  const path = realPath(typedPath(typed, top, root.env.HOME ?? '/'));
  if (!contains(top, path) || (checkout && checkoutHolding(checkout.commonDir, path)?.path !== top)) {
    throw new Refusal(
      `${typed} is not part of ${top}, where this search runs. For another checkout, pass repo_root.`,
    );
  }
  const name = relative(top, path);
  if (exists(path)) return (file) => name === '' || contains(name, file);
  if (!picomatch.scan(name).isGlob) throw new Refusal(`${typed} does not exist in ${top}.`);
  // As in an ignore file, a glob with no slash applies in every folder.
  const glob = typed.includes('/') ? name : `**/${name}`;
  const matches = picomatch([glob, `${glob}/**`], { dot: true });
  return (file) => matches(file);
}

/** `paths` are files, folders or globs. None means the whole tree. */
export function scopeOf(tree: Tree, paths: readonly string[]): Scope {
  const scopes = paths.map((typed) => scopeOfPath(tree, typed));
  return (file) => scopes.length === 0 || scopes.some((scope) => scope(file));
}
