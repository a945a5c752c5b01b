// What the argument of `why` names.
import { dirname, join, relative } from 'node:path';
import { findCheckout } from '../checkout/checkout.ts';
import { type GitPlace, gitText, placeAt } from '../checkout/git.ts';
import { splitLines } from '../sessions/authorship/lines.ts';
import { contains } from '../paths/containment.ts';
import type { Root } from '../store/root.ts';
import { exists, realPath } from '../system/files.ts';
import { readBytes } from '../system/read.ts';
import { Refusal } from '../system/refusal.ts';
import { plural } from '../system/text.ts';
import { requireCheckout } from './place.ts';

/** A file as of a commit. `name` is relative to the top of the checkout. */
export interface FileAt {
  commit: string;
  name: string;
}

/** `place` is the top of the checkout. `index` counts lines from 0, and `before` is the version that the change began from. */
export type Target = { place: GitPlace } & (
  | { kind: 'commit'; commit: string }
  | { kind: 'committed line'; commit: string; name: string; index: number; before: FileAt | undefined }
  | { kind: 'uncommitted line'; text: string; name: string; index: number; before: FileAt | undefined }
);

/** The largest file whose lines are matched with edits. */
export const LARGEST_FILE = 32 * 2 ** 20;

const verify = (place: GitPlace, name: string): string =>
  gitText(place, ['rev-parse', '--verify', '--quiet', '--end-of-options', name], { accept: [1, 128] });

const C_ESCAPES: Record<string, string> = {
  a: '\u0007',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** `git blame` has no -z, and quotes an odd name as C does. */
const unquote = (name: string): string =>
  name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (C_ESCAPES[code] ?? code),
        )
    : name;

/** Undefined for a file that git does not know yet. */
function blame(place: GitPlace, name: string, line: number): string | undefined {
  const isTracked = gitText(place, ['ls-files', '--', `:(literal)${name}`]) !== '';
  if (!isTracked || verify(place, 'HEAD') === '') return undefined;
  const settings = ['core.quotePath=false'];
  return gitText(place, ['blame', '--porcelain', '-L', `${line},${line}`, '--', `./${name}`], { settings });
}

function lineTarget(root: Root, cwd: string, file: string, line: number): Target {
  const real = realPath(file);
  const text = readBytes(real, LARGEST_FILE)?.toString();
  if (text === undefined) throw new Refusal(`${file} does not exist.`);
  const count = splitLines(text).length;
  if (line < 1) throw new Refusal('Lines are counted from 1.');
  if (line > count) throw new Refusal(`${file} has only ${plural(count, 'line')}.`);
  const checkout = findCheckout(real);
  const place = placeAt(root, checkout?.path ?? (contains(cwd, real) ? cwd : dirname(real)));
  const name = relative(place.cwd, real);
  const report = (checkout && blame(place, name, line)) ?? '';
  const [, commit = '0', lineThen] = /^(\w+) (\d+)/.exec(report) ?? [];
  const [, parent, nameBefore = ''] = /^previous (\w+) (.+)$/m.exec(report) ?? [];
  const before = parent === undefined ? undefined : { commit: parent, name: unquote(nameBefore) };
  if (/^0+$/.test(commit)) return { kind: 'uncommitted line', place, text, name, index: line - 1, before };
  const nameThen = unquote(/^filename (.+)$/m.exec(report)?.[1] ?? name);
  return { kind: 'committed line', place, commit, name: nameThen, index: Number(lineThen) - 1, before };
}

/** A commit as git names it, or `FILE:LINE`. `toPath` makes a typed path absolute. */
export function findTarget(
  root: Root,
  cwd: string,
  typed: string,
  toPath: (typed: string) => string,
): Target {
  const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(typed) ?? [];
  if (file !== undefined) return lineTarget(root, cwd, toPath(file), Number(line));
  const place = placeAt(root, requireCheckout(cwd).path);
  // In two steps, because a suffix would become part of a name like `:/text`.
  const object = verify(place, typed);
  const commit = /^\w+$/.test(object) ? verify(place, `${object}^{commit}`) : '';
  if (commit !== '') return { kind: 'commit', place, commit };
  const hint = exists(join(cwd, typed)) ? ` For a file, add a line: ${typed}:1` : '';
  throw new Refusal(`${typed} names no commit in ${cwd}.${hint}`);
}
