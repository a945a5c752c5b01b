// The uncommitted files that one step of a call would destroy, change or take.
import { resolve } from 'node:path';
import { type Checkout, checkoutHolding, findCheckout } from '../../checkout/checkout.ts';
import { namedWorktrees } from '../../checkout/named-worktree.ts';
import { listCheckouts, repositoryOf } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import type { FileChange, Origin, Uncommitted } from '../../shell/effects.ts';
import { isKnown, SOME_FILE, UNKNOWN } from '../../shell/text.ts';
import { isFolder } from '../../system/files.ts';
import { autostashed } from './autostash.ts';
import { onlyUnstages, type OwnedCall, type Step } from './call.ts';
import { checkoutOfGit, cleanedPaths, type Forecast } from './forecast.ts';
import { gitListingIn } from './git-listing.ts';
import { searchIn } from './searches.ts';

export type Fate = Uncommitted['fate'] | 'changed' | 'moved';

export interface Risk {
  fate: Fate;
  /** The checkout of the project, and the one that git asks, which may be a submodule of it. */
  checkout: Checkout;
  repository: Checkout;
  /** It is an edit, adds to a file or formats a folder, as two who share a checkout do all the time. */
  isMild?: boolean;
  /** Starts git. */
  files: () => Promise<string[]>;
}

const ASKS_STATUS = /\bgit\b[^;|&\n]* status\b[^;|&\n]* (--porcelain|--short|-s)\b/;

export class Risks {
  readonly #call: OwnedCall;
  readonly #forecast: Forecast;
  readonly #checkouts: Checkout[];

  constructor(call: OwnedCall, forecast: Forecast) {
    this.#call = call;
    this.#forecast = forecast;
    this.#checkouts = listCheckouts(repositoryOf(call.member));
  }

  #at(path: string, fate: Fate, repository = findCheckout(path)): Risk[] {
    const checkout = repository && checkoutHolding(this.#call.member.commonDir, repository.path);
    if (!repository || !checkout || checkout.kind === 'bare') return [];
    const files = async (): Promise<string[]> =>
      (await this.#forecast.files(repository))
        .map((file) => file.path)
        .filter((file) => contains(path, file));
    return [{ fate, checkout, repository, files }];
  }

  /** With the checkouts that lie in it. */
  #under(path: string, fate: Fate, holder = findCheckout(path)): Risk[] {
    const inside = this.#checkouts.filter((each) => contains(path, each.path) && each.path !== holder?.path);
    return [holder, ...inside].flatMap((each) => (each ? this.#at(path, fate, each) : []));
  }

  #byFileChange({ kind, path, anchor, discards, written, part }: FileChange & Origin): Risk[] {
    const [known = ''] = path.split(SOME_FILE);
    const isNamed = known === path;
    if (kind === 'make-folder' || path.includes(UNKNOWN) || !(isNamed || known.endsWith('/'))) return [];
    // `touch` and `chmod` leave the content as it is.
    if (part !== '' && !discards && !written) return [];
    const [target, holder] = [resolve(known), findCheckout(anchor)];
    if (kind === 'delete' && isNamed) return this.#under(path, 'discarded', holder);
    const fate = kind === 'delete' || written?.appends === false ? 'discarded' : 'changed';
    const search = isNamed ? undefined : searchIn(this.#call.root, this.#call.trace.runs ?? []);
    if (search)
      return this.#under(target, fate, holder).map((risk) => ({
        ...risk,
        files: () => risk.files().then(search),
      }));
    const isMild = !discards || part === '' || kind === 'fill-folder' || !isNamed;
    return this.#at(target, fate, holder).map((risk) => ({ ...risk, isMild }));
  }

  /** For a step that is given the files which git lists. Undefined for any other. */
  #byListing(step: Exclude<Step, { kind: 'unseen' }>): Risk[] | undefined {
    const isGit = step.kind === 'git' || step.kind === 'shared';
    const isGiven = isGit
      ? step.uncommitted?.pathspecs.join() === SOME_FILE
      : step.kind === 'delete' && step.typed === SOME_FILE;
    const listing = isGiven && !step.conditional ? gitListingIn(this.#call.trace.runs ?? []) : undefined;
    const repository = listing && findCheckout(listing.folder);
    if (!listing || !repository || (isGit && step.folder !== listing.folder)) return undefined;
    const { fate = 'discarded', kinds: reached = listing.kinds } = (isGit && step.uncommitted) || {};
    const files = async (): Promise<string[]> =>
      (await this.#forecast.files(repository, listing.folder, listing.pathspecs))
        .filter(({ kinds }) =>
          [listing.kinds, reached].every((some) => some.some((kind) => kinds.includes(kind))),
        )
        .map(({ path }) => path);
    return this.#at(repository.path, fate, repository).map((risk) => ({ ...risk, files }));
  }

  /** A script that tidies up asks `git status` first, and spares what has changes. */
  #checksForWork({ part }: Step): boolean {
    const { text = '' } = this.#call.command ?? {};
    return ASKS_STATUS.test(text.slice(0, Math.max(0, text.indexOf(part))));
  }

  async of(step: Step): Promise<Risk[]> {
    if (step.kind === 'unseen' || (step.conditional && this.#checksForWork(step))) return [];
    if (step.kind !== 'git' && step.kind !== 'shared')
      return this.#byListing(step) ?? this.#byFileChange(step);
    const { action, words, folder } = step;
    const moved = words[0] === 'mv' && action.type === 'change' ? action.paths.slice(0, -1) : [];
    const sources = moved.map((typed) => resolve(folder, typed)).filter(isKnown);
    return [...sources.flatMap((path) => this.#under(path, 'moved')), ...(await this.#byGit(step))];
  }

  async #byGit(step: Extract<Step, { kind: 'git' | 'shared' }>): Promise<Risk[]> {
    const { action, words } = step;
    const repository = checkoutOfGit(step);
    // Without force git spares a worktree that has changes, but does not look into one that is ignored inside it.
    if (action.type === 'remove-worktree')
      return this.#call.changes.flatMap(({ effect, checkout }) =>
        (effect === step && checkout ? this.#under(checkout.path, 'discarded') : []).filter(
          (risk) => action.forced || risk.checkout.path !== checkout?.path,
        ),
      );
    if (action.type === 'move-worktree' && repository?.commonDir === this.#call.member.commonDir)
      return namedWorktrees(this.#checkouts, action.typed, action.path).flatMap(({ path }) =>
        this.#under(path, 'moved'),
      );
    const uncommitted =
      step.uncommitted ?? (repository && (await autostashed(this.#call.root, step, repository)));
    if (!uncommitted || !repository || onlyUnstages(step)) return [];
    if (words[0] === 'clean')
      return (await cleanedPaths(this.#call.root, step)).flatMap((path) => this.#under(path, 'discarded'));
    const listed = this.#byListing(step);
    if (listed) return listed;
    const files = async (): Promise<string[]> =>
      (await this.#forecast.reachedBy({ ...step, uncommitted }, repository))
        .map(({ path }) => path)
        .filter((path) => words[0] !== 'submodule' || isFolder(path));
    return this.#at(repository.path, uncommitted.fate, repository).map((risk) => ({ ...risk, files }));
  }
}
