// Which checkout here stands for each of a bundle's. A worktree is made only when a session needs it.
import { basename, dirname, join, resolve } from 'node:path';
import type { Session } from '../../agents/contract/sessions.ts';
import { findOutermostCheckout } from '../../checkout/checkout.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import type { Project } from '../../checkout/project.ts';
import { branchFinder, type BranchState, describeBranch } from '../../checkout/restore-worktree.ts';
import { contains } from '../../paths/containment.ts';
import type { Shift } from '../../paths/shift.ts';
import type { Root } from '../../store/root.ts';
import { isFolder, realPath } from '../../system/files.ts';
import type { Draft } from '../../writes/draft.ts';
import { addWorktree } from '../../writes/worktree.ts';
import type { Manifest } from './manifest.ts';
import { checkoutsOf } from './repository.ts';

type Entry = Manifest['sessions'][number];
type OldCheckout = Manifest['checkouts'][number];

/** Where an arriving session runs: `cwd`, in the checkout `top`, which stands for the bundle's `from`. */
export interface Landing {
  from: string;
  top: string;
  cwd: string;
}

const WORKTREES = '.claude/worktrees';

/** Programs load what they find in dot folders and in node_modules, so a bundle may not put a branch there. */
const isHarmless = (path: string): boolean =>
  /^(\.[\w-]+\/|\.)(work)?trees\/[^/.][^/]*$/.test(path)
    ? !path.startsWith('.git/')
    : !/(^|\/)(\.|node_modules)/i.test(path) && !path.startsWith('/');

export class Checkouts {
  readonly #project: Project;
  readonly #manifest: Manifest;
  readonly #draft: Draft;
  /** By its old path. Undefined: there is none, and its sessions come to the main checkout. */
  readonly #here = new Map<string, string | undefined>();
  /** The checkouts that are here, or will be. */
  readonly #byBranch = new Map<string | null | undefined, string>();
  readonly #listed: Set<string>;
  readonly #findBranch: (branch: string) => BranchState;

  constructor(root: Root, project: Project, manifest: Manifest, draft: Draft) {
    [this.#project, this.#manifest, this.#draft] = [project, manifest, draft];
    const worktrees = project.kind === 'repository' ? listWorktrees(project.commonDir) : [];
    this.#listed = new Set(worktrees.map(({ path }) => path));
    let find: ((branch: string) => BranchState) | undefined;
    this.#findBranch = (branch) => (find ??= branchFinder(root, project.path))(branch);
    const present = checkoutsOf(project);
    for (const { path, branch } of present.toReversed())
      if (branch !== null) this.#byBranch.set(branch, path);
    const paths = new Set(present.map(({ path }) => path));
    this.#here.set(manifest.project.path, project.path);
    for (const old of manifest.checkouts.filter(({ path }) => path !== '.')) {
      const twin = join(project.path, old.path);
      const path = this.#byBranch.get(old.branch) ?? (paths.has(twin) ? twin : undefined);
      if (path !== undefined) this.#here.set(this.#oldPath(old), path);
    }
  }

  #oldPath = ({ path }: OldCheckout): string => resolve(this.#manifest.project.path, path);

  #checkoutAt = (index: number): OldCheckout => this.#manifest.checkouts[index] as OldCheckout;

  oldCwd = (entry: Entry): string => join(this.#oldPath(this.#checkoutAt(entry.checkout)), entry.folder);

  /** Never outside the project, whatever symlinks there are. */
  #freePath(wanted: string): string | undefined {
    const project = this.#project.path;
    const isFree = (path: string): boolean => !this.#draft.isTaken(path) && !this.#listed.has(path);
    const own = join(project, wanted);
    if (isHarmless(wanted) && realPath(own) === own && isFree(own)) return own;
    const folder = realPath(join(project, WORKTREES));
    if (!contains(project, folder)) return undefined;
    const base = join(folder, basename(wanted).replace(/^\./, '_').slice(0, 100));
    let path = base;
    for (let number = 2; !isFree(path); number++) path = `${base}-${number}`;
    return path;
  }

  #make(old: OldCheckout): string | undefined {
    const { branch } = old;
    const repository = this.#project.path;
    const toMain = (cause: string): undefined => {
      this.#draft.note(
        `The sessions of the worktree ${this.#oldPath(old)} come to ${repository}, because ${cause}.`,
      );
    };
    if (this.#project.kind === 'folder') return toMain('that is no repository');
    if (branch === null) return toMain('it was on no branch');
    if (this.#byBranch.has(branch)) return this.#byBranch.get(branch);
    const state = this.#findBranch(branch);
    if (state.kind === 'gone') return toMain(`this clone has no branch ${branch}`);
    if (state.kind === 'in-use') return toMain(describeBranch(branch, state));
    const path = this.#freePath(old.path);
    if (path === undefined) return toMain(`${WORKTREES} leads out of the project`);
    this.#draft.ensureFolder(dirname(path), 0o777);
    this.#draft.add(addWorktree({ repository, path, branch, startPoint: state.startPoint }));
    this.#draft.note(`The worktree of ${branch} is at ${path}.`);
    this.#byBranch.set(branch, path);
    return path;
  }

  /** The checkout here for one of the bundle's, if there is one or `make` can add it. */
  checkoutFor(index: number, make: boolean): string | undefined {
    const old = this.#checkoutAt(index);
    const from = this.#oldPath(old);
    if (make && !this.#here.has(from)) this.#here.set(from, this.#make(old));
    return this.#here.get(from);
  }

  /** From the exporting machine's paths to this one's, with the worktrees that are planned so far. */
  shifts(): Shift[] {
    const olds = new Set([this.#manifest.project.path, ...this.#manifest.checkouts.map(this.#oldPath)]);
    return [...olds].map((from) => {
      const to = this.#here.get(from);
      return to === undefined
        ? { from, to: this.#project.path, mode: 'copy', removed: true, trusted: false }
        : { from, to, mode: 'copy', trusted: false };
    });
  }

  /** A main checkout goes from branch to branch, so its sessions each look for their own. */
  #topFor(entry: Entry): string {
    const old = this.#checkoutAt(entry.checkout);
    const byBranch =
      old.path === '.' ? (this.#byBranch.get(entry.branch) ?? this.#byBranch.get(old.branch)) : undefined;
    return byBranch ?? this.checkoutFor(entry.checkout, true) ?? this.#project.path;
  }

  /** Whether the checkout that a session has here is still its own. */
  #keeps(top: string, entry: Entry): boolean {
    const old = this.#checkoutAt(entry.checkout);
    if (this.#byBranch.get(old.branch) === top) return true;
    // It may have come to the main checkout there only for lack of its branch.
    const hasBranchThere = this.#manifest.checkouts.some(({ branch }) => this.#byBranch.get(branch) === top);
    return old.path === '.' && top !== this.#project.path && !hasBranchThere;
  }

  landingOf(entry: Entry, local: Session | undefined, mayChangeCheckout = false): Landing {
    const [from, main] = [this.#oldPath(this.#checkoutAt(entry.checkout)), this.#project.path];
    if (local?.cwd !== undefined && isFolder(local.cwd)) {
      const top = findOutermostCheckout(local.cwd)?.path ?? main;
      if (!mayChangeCheckout || this.#keeps(top, entry)) return { from, top, cwd: local.cwd };
    }
    const top = this.#topFor(entry);
    // A worktree that is still to be made has the main checkout's folders, as far as can be told.
    const model = join(isFolder(top) ? top : main, entry.folder);
    return { from, top, cwd: join(top, isFolder(model) && realPath(model) === model ? entry.folder : '.') };
  }

  /** Whether the exporting machine had a worktree for one of this clone's. */
  hadWorktreeFor = (path: string): boolean =>
    this.#manifest.checkouts.some((old) => old.path !== '.' && this.#here.get(this.#oldPath(old)) === path);

  /** The branch that one of the bundle's checkouts was on, unless the main checkout here is on it or on `own`. */
  branchMissingInMain(index: number, own?: string): string | undefined {
    const { branch } = this.#checkoutAt(index);
    const isInMain = [branch, own].some((name) => this.#byBranch.get(name) === this.#project.path);
    return this.#project.kind === 'folder' || isInMain ? undefined : (branch ?? undefined);
  }
}
