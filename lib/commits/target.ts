// What the argument of `why` names.
import { basename, dirname, join } from 'node:path';
import { type GitPlace, gitText } from '../checkout/git.ts';
import { placeAt } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';
import { exists, realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { requireCheckout } from './place.ts';

export interface Target {
  place: GitPlace;
  commit: string;
}

function blame(root: Root, file: string, line: number): Target {
  if (!exists(file)) throw new Refusal(`${file} does not exist.`);
  const real = realPath(file);
  requireCheckout(real);
  const place = placeAt(root, dirname(real));
  const [commit = ''] = gitText(place, [
    'blame',
    '--porcelain',
    '-L',
    `${line},${line}`,
    '--',
    `./${basename(real)}`,
  ]).split(' ', 1);
  if (/^0+$/.test(commit)) throw new Refusal(`Line ${line} of ${file} is not committed yet.`);
  return { place, commit };
}

/** A commit as git names it, or `FILE:LINE`. `toPath` makes a typed path absolute. */
export function findTarget(
  root: Root,
  cwd: string,
  typed: string,
  toPath: (typed: string) => string,
): Target {
  const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(typed) ?? [];
  if (file !== undefined) return blame(root, toPath(file), Number(line));
  requireCheckout(cwd);
  const place = placeAt(root, cwd);
  const verify = (name: string): string =>
    gitText(place, ['rev-parse', '--verify', '--quiet', '--end-of-options', name], { accept: [1, 128] });
  // In two steps, because a suffix would become part of a name like `:/text`.
  const object = verify(typed);
  const commit = /^\w+$/.test(object) ? verify(`${object}^{commit}`) : '';
  if (commit !== '') return { place, commit };
  const hint = exists(join(cwd, typed)) ? ` For a file, add a line: ${typed}:1` : '';
  throw new Refusal(`${typed} names no commit in ${cwd}.${hint}`);
}
