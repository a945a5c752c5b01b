// From the reasons for a save to what is in danger in each checkout.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { type Checkout, checkoutAt, distinctCheckouts, findOutermostCheckout } from '../checkout/checkout.ts';
import { placeAt } from '../checkout/git.ts';
import { listCheckouts, repositoryOf } from '../checkout/project.ts';
import type { Call, Change } from '../guard/call.ts';
import { isFileChange } from '../guard/changes.ts';
import { contains } from '../paths/containment.ts';
import { statsOf } from '../saves/files.ts';
import { type Danger, EVERYTHING, type Reach } from '../saves/making/dangers.ts';
import { droppedBranch, droppedStashes } from '../saves/making/dropped.ts';
import type { Dropped } from '../saves/store.ts';
import type { FileChange, FileKind, GitChange } from '../shell/effects.ts';
import { isKnown } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import type { SaveReasons } from './save.ts';

export interface PlannedSave {
  checkout: Checkout;
  dangers: Danger[];
  dropped: Dropped[];
  isElsewhere: boolean;
}

type Endangered = [Checkout, Danger];

const REACHES: Record<FileKind, Reach> = {
  staged: 'tracked',
  modified: 'tracked',
  untracked: 'untracked',
  ignored: 'ignored',
  nested: 'nested',
};

/** Where it is not known what is hit, no ignored folder is taken to be. */
const VISIBLE: Reach[] = ['tracked', 'untracked'];

const SEARCH = { depth: 3, folders: 500 };

/** The checkouts near the top of a folder that is about to be deleted. */
function checkoutsUnder(folder: string): Checkout[] {
  const queue = statsOf(folder)?.isDirectory() ? [{ path: folder, depth: 0 }] : [];
  const found: Checkout[] = [];
  for (const { path, depth } of queue) {
    const checkout = checkoutAt(path);
    if (checkout && findOutermostCheckout(path)?.path === path) found.push(checkout);
    try {
      const entries =
        depth < SEARCH.depth && queue.length < SEARCH.folders
          ? readdirSync(path, { withFileTypes: true })
          : [];
      for (const entry of entries.filter(
        (one) => one.isDirectory() && !/^(\.git|node_modules)$/.test(one.name),
      ))
        queue.push({ path: join(path, entry.name), depth: depth + 1 });
    } catch {
      // What cannot be listed cannot be emptied either.
    }
  }
  return found;
}

/** The folder in which all that a pattern can match lies. */
function knownPart(path: string, wild: RegExp): string {
  const at = path.search(wild);
  return at === -1 ? path : dirname(`${path.slice(0, at)}x`);
}

const inside = ({ path: top }: Checkout, path: string): string =>
  contains(top, path) ? relative(top, path) : '';

const whole = (checkout: Checkout, reaches = EVERYTHING): Endangered => [
  checkout,
  { path: '', threat: 'discard', reaches },
];

function byFileChange({ kind, path: typed }: FileChange, holder: Checkout | undefined): Endangered[] {
  const path = knownPart(typed, /[\uE000\uE001]/);
  const threat = kind === 'delete' ? 'discard' : 'write';
  const checkout = holder ?? findOutermostCheckout(path === typed ? dirname(path) : path);
  // The whole checkout goes with its git folder, as far as git is concerned.
  const losesGit =
    checkout && kind === 'delete' && contains(path, checkout.gitDir) && !contains(path, checkout.path);
  const reaches =
    (path === typed && !losesGit) || (checkout && inside(checkout, path) !== '' && !losesGit)
      ? EVERYTHING
      : VISIBLE;
  const own: Endangered[] = checkout
    ? [[checkout, { path: losesGit ? '' : inside(checkout, path), threat, reaches }]]
    : [];
  return kind === 'delete' && path === typed
    ? [...own, ...checkoutsUnder(path).map((one) => whole(one))]
    : own;
}

function byGit(
  { action, folder, words, uncommitted }: GitChange,
  holder: Checkout | undefined,
  cwd: string,
): Endangered[] {
  const checkout = holder ?? findOutermostCheckout(isKnown(folder) ? folder : cwd);
  if (action.type === 'remove-worktree') {
    const linked =
      checkout && !holder
        ? listCheckouts(repositoryOf(checkout)).filter(({ kind }) => kind === 'linked')
        : [];
    if (!holder && !isKnown(action.typed)) return linked.map((one) => whole(one, VISIBLE));
    // From a bare repository's folder the guard finds no holder.
    const removed = holder ?? (action.path === undefined ? undefined : checkoutAt(action.path));
    const meant = removed ? [removed] : linked.filter(({ path }) => path.endsWith(`/${action.typed}`));
    return meant.flatMap((one) => [one, ...checkoutsUnder(one.path)]).map((one) => whole(one));
  }
  if (!checkout) return [];
  const reaches = uncommitted?.kinds.map((kind) => REACHES[kind]) ?? VISIBLE;
  const specs = uncommitted?.pathspecs ?? words.slice(1).filter((word) => !word.startsWith('-'));
  const isPlain =
    specs.length > 0 && isKnown(folder) && !specs.some((spec) => spec.startsWith(':') || !isKnown(spec));
  const paths = isPlain ? specs.map((spec) => knownPart(resolve(folder, spec), /[*?[]/)) : [checkout.path];
  return paths.flatMap((path): Endangered[] => [
    [checkout, { path: inside(checkout, path), threat: 'discard', reaches }],
    ...(reaches.includes('nested') ? checkoutsUnder(path) : [])
      .filter((one) => one.path !== checkout.path)
      .map((one) => whole(one)),
  ]);
}

function dangersOf({ effect, checkout }: Change, cwd: string): Endangered[] {
  if (effect.kind === 'git') return byGit(effect, checkout, cwd);
  return isFileChange(effect) ? byFileChange(effect, checkout) : [];
}

const MOST_WORDS = 100;

/** Where it is not known what a command deletes, an ignored folder is taken to be in danger if the text names it. */
function foldersNamed(checkout: Checkout, { text, folder }: { text: string; folder: string }): Danger[] {
  const words = [...new Set(text.slice(0, 10_000).match(/[\p{L}\p{N}_./@+-]{1,200}/gu))].slice(0, MOST_WORDS);
  return words
    .filter((word) => existsSync(`${resolve(folder, word)}/`))
    .map((word) => inside(checkout, realPath(resolve(folder, word))))
    .filter((path) => path !== '')
    .map((path) => ({ path, threat: 'discard', reaches: ['ignored'] }));
}

/** `changed` has a path in each checkout that the session may have changed. */
export async function planSaves(
  root: Root,
  { cwd, command }: Call,
  reasons: SaveReasons,
  changed: string[],
): Promise<PlannedSave[]> {
  const plans = new Map<string, PlannedSave>();
  function planFor(checkout: Checkout): PlannedSave {
    const plan = plans.get(checkout.path) ?? { checkout, dangers: [], dropped: [], isElsewhere: false };
    plans.set(checkout.path, plan);
    return plan;
  }
  for (const change of reasons.discarding)
    for (const [checkout, danger] of dangersOf(change, cwd)) planFor(checkout).dangers.push(danger);
  for (const checkout of reasons.endangered)
    planFor(checkout).dangers.push(
      { path: '', threat: 'write', reaches: VISIBLE },
      ...(command ? foldersNamed(checkout, command) : []),
    );
  for (const checkout of reasons.elsewhere) planFor(checkout).isElsewhere = true;
  for (const { action, folder } of reasons.dropping) {
    const checkout = isKnown(folder) ? findOutermostCheckout(folder) : undefined;
    if (!checkout) continue;
    const place = placeAt(root, folder);
    const isOne =
      action.type === 'stash' &&
      action.verb !== 'clear' &&
      reasons.dropping.length === 1 &&
      isKnown(action.entry ?? '');
    const dropped =
      action.type === 'drop-branch'
        ? await droppedBranch(place, checkout.commonDir, isKnown(action.branch) ? action.branch : undefined)
        : await droppedStashes(place, isOne ? (action.entry ?? '0') : undefined);
    const plan = planFor(checkout);
    plan.dropped.push(
      ...dropped.filter(
        (one) => !plan.dropped.some(({ name, commit }) => name === one.name && commit === one.commit),
      ),
    );
  }
  for (const checkout of reasons.unsaved) planFor(checkout);
  // The session's marks start afresh with this save, so it has to cover all that they name.
  if (plans.size > 0) for (const checkout of checkoutsHolding(changed)) planFor(checkout);
  return [...plans.values()].filter(({ checkout }) => checkout.kind !== 'bare');
}

export function checkoutsHolding(files: string[]): Checkout[] {
  const found = [...new Set(files.map(dirname))].flatMap((folder) => findOutermostCheckout(folder) ?? []);
  return distinctCheckouts(found);
}
