// Follows a command's steps, to tell which uncommitted files each of them will meet.
import { join, relative, resolve } from 'node:path';
import { type Checkout, findCheckout } from '../../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../../checkout/git.ts';
import { contains } from '../../paths/containment.ts';
import type { FileKind, GitCall, Uncommitted } from '../../shell/effects.ts';
import { parseOptions } from '../../shell/options.ts';
import { isKnown } from '../../shell/text.ts';
import type { Root } from '../../store/root.ts';
import { exists, isFolder } from '../../system/files.ts';
import { onlyUnstages, type Step } from './call.ts';
import { type UncommittedFile, uncommittedFiles } from './uncommitted.ts';

/** After these a checkout has no changes that it did not have before, unless the command fails. */
const ADDS_NO_CHANGES =
  /^(add|stage|commit|clean|switch|branch|worktree|reset .*--hard|stash(?! (pop|apply|branch))|checkout( -\w+)* \S+$|restore(?!.* (-s|--source))|(merge|pull|rebase|cherry-pick|revert)(?!.* (--squash|--no-commit|-n)\b))/;

/** The nearest one, which may be a submodule. */
export function checkoutOfGit({ folder, workTree, gitDir }: GitCall): Checkout | undefined {
  const checkout = isKnown(workTree ?? folder) ? findCheckout(workTree ?? folder) : undefined;
  const isItsOwn = gitDir === undefined || [checkout?.gitDir, `${checkout?.path}/.git`].includes(gitDir);
  return isItsOwn && checkout?.kind !== 'bare' ? checkout : undefined;
}

/** What `git clean` would delete. Its rules for folders and nested checkouts are best left to git. */
export async function cleanedPaths(root: Root, { folder, words, uncommitted }: GitCall): Promise<string[]> {
  const { pathspecs = [], excluded = [] } = uncommitted ?? {};
  if (![...pathspecs, ...excluded].every(isKnown) || !isFolder(folder)) return [];
  const options = parseOptions(words.slice(1), { valued: '-e --exclude' });
  const flags = [
    ...['-d', '-x', '-X'].filter((flag) => options.has(flag)),
    ...(options.count('-f --force') > 1 ? ['-ff'] : []),
    ...excluded.map((pattern) => `--exclude=${pattern}`),
  ];
  const said = await gitTextAsync(
    placeAt({ env: { ...root.env, LC_ALL: 'C' } }, folder),
    ['clean', '--dry-run', ...flags, '--', ...pathspecs],
    { accept: [128], settings: ['core.quotePath=false'] },
  );
  return [...said.matchAll(/^Would remove (?:"(.*)"|(.*))$/gm)].map(([, quoted, plain]) =>
    resolve(folder, plain ?? quoted?.replace(/\\(["\\])/g, '$1') ?? ''),
  );
}

export class Forecast {
  readonly #root: Root;
  readonly #listings = new Map<string, Promise<UncommittedFile[]>>();
  /** The files whose state an earlier step has changed. */
  readonly #changed = new Map<string, FileKind[]>();
  /** What earlier steps may have brought about in each checkout, beyond what git sees now. */
  readonly #added = new Map<string, Set<FileKind>>();

  constructor(root: Root) {
    this.#root = root;
  }

  /** As they will be after the steps so far. One that a step makes is not among them. */
  async files(
    checkout: Checkout,
    folder = checkout.path,
    pathspecs: string[] = [],
  ): Promise<UncommittedFile[]> {
    const key = JSON.stringify(pathspecs.length > 0 ? [folder, pathspecs] : checkout.path);
    const listing =
      this.#listings.get(key) ??
      uncommittedFiles(this.#root, checkout, pathspecs.length > 0 ? { folder, pathspecs } : {});
    this.#listings.set(key, listing);
    return (await listing)
      .map(({ path, kinds }) => ({ path, kinds: this.#changed.get(path) ?? kinds }))
      .filter(({ kinds }) => kinds.length > 0);
  }

  /** The files that a git command is known to reach. */
  async reachedBy(call: GitCall, checkout: Checkout): Promise<UncommittedFile[]> {
    const { kinds = [], pathspecs = [] } = call.uncommitted ?? {};
    const known = pathspecs.filter(isKnown);
    const folder = contains(checkout.path, call.folder) ? call.folder : checkout.path;
    if (kinds.length === 0 || (known.length === 0 && pathspecs.length > 0) || !isFolder(folder)) return [];
    const files = await this.files(checkout, folder, known);
    return files.filter((file) => file.kinds.some((kind) => kinds.includes(kind)));
  }

  /** Whether it may reach more than `reachedBy` gives. */
  mayReachMore({ kinds, pathspecs }: Uncommitted, { path }: Checkout): boolean {
    const isAdded = (kind: FileKind): boolean => this.#added.get(path)?.has(kind) === true;
    return !pathspecs.every(isKnown) || kinds.some((kind) => kind === 'ignored' || isAdded(kind));
  }

  /** Something has run in a folder, and may have changed any file of its checkout. */
  #mayHaveChanged(folder: string, kinds: FileKind[] = ['staged', 'modified', 'untracked']): void {
    const { path = '' } = findCheckout(folder) ?? {};
    this.#added.set(path, new Set([...(this.#added.get(path) ?? []), ...kinds]));
  }

  /** Takes a step as done. */
  async follow(step: Step): Promise<void> {
    if (step.kind === 'unseen') {
      for (const folder of [step.folder ?? [], ...step.paths].flat()) this.#mayHaveChanged(folder);
    } else if (step.kind === 'git' || step.kind === 'shared') {
      const checkout = checkoutOfGit(step);
      if (checkout) await this.#followGit(step, checkout);
    } else if (step.kind !== 'make-folder') {
      const isNew = step.kind === 'write' && isKnown(step.path) && !exists(step.path);
      this.#mayHaveChanged(step.anchor, isNew ? ['untracked'] : undefined);
    }
  }

  async #followGit(call: GitCall, checkout: Checkout): Promise<void> {
    const { words, uncommitted } = call;
    const stages = /^(add|stage)$/.test(words[0] ?? '');
    const added = this.#added.get(checkout.path);
    if (uncommitted && words[0] !== 'clean') {
      const unstages = onlyUnstages(call);
      for (const { path, kinds } of await this.reachedBy(call, checkout)) {
        const left = kinds.filter((kind) => !uncommitted.kinds.includes(kind));
        this.#changed.set(path, stages ? ['staged'] : unstages ? ['modified'] : left);
      }
      const met = uncommitted.kinds.filter((kind) => added?.has(kind));
      if (uncommitted.pathspecs.every((typed) => relative(checkout.path, join(call.folder, typed)) === ''))
        for (const kind of met) added?.delete(kind);
      if (stages && met.length > 0) added?.add('staged');
    }
    if (!ADDS_NO_CHANGES.test(words.join(' '))) this.#mayHaveChanged(checkout.path);
  }
}
