import { relative } from 'node:path';
import type { Environment } from '../system/environment.ts';
import { realPath } from '../system/files.ts';
import { findCheckout } from './checkout.ts';
import { gitText, placeAt } from './git.ts';

/** Whether the repository around a file, if there is one, tracks it. */
export function isTracked(holder: { env: Environment }, file: string): boolean {
  const real = realPath(file);
  const checkout = findCheckout(real);
  if (!checkout || checkout.kind === 'bare') return false;
  const args = ['--literal-pathspecs', 'ls-files', '--', relative(checkout.path, real)];
  return gitText(placeAt(holder, checkout.path), args) !== '';
}
