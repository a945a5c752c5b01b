// Which checkout here stands for each of a bundle's. A worktree is made only when a session needs it.
import { basename, dirname, join, resolve } from 'node:path';
import type { Session } from '../../../agents/contract/sessions.ts';
import type { Destination } from '../../../agents/contract/travel.ts';
import { findOutermostCheckout } from '../../../checkout/checkout.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import type { Project } from '../../../checkout/project.ts';
import { describeBranch, findBranch } from '../../../checkout/restore-worktree.ts';
import { contains } from '../../../paths/containment.ts';
import { type Shift, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { isFolder, realPath } from '../../../system/files.ts';
import type { Draft } from '../../../writes/draft.ts';
import { addWorktree } from '../../../writes/worktree.ts';
import type { Manifest } from '../../bundle/manifest.ts';
import { checkoutsOf } from '../../bundle/repository.ts';

type Entry = Manifest['sessions'][number];
type OldCheckout = Manifest['checkouts'][number];

const WORKTREES = '.claude/worktrees';

/** Programs load what they find in dot folders and in node_modules, so a bundle may not put a branch there. */
const isHarmless = (path: string): boolean =>
  /^(\.[\w-]+\/|\.)(work)?trees\/[^/.][^/]*$/.test(path)
    ? !path.startsWith('.git/')
    : !/(^|\/)(\.|node_modules)/i.test(path) && !path.startsWith('/');

export class Checkouts {
  readonly #root: Root;
  readonly #project: Project;
  readonly #manifest: Manifest;
  readonly #draft: Draft;
  /** By its old path. Undefined: there is none, and its sessions come to the main checkout. */
  readonly #here = new Map<string, string | undefined>();
  readonly #present: ReturnType<typeof checkoutsOf>;
  readonly #made = new Map<string, string>();

  constructor(root: Root, project: Project, manifest: Manifest, draft: Draft) {
    [this.#root, this.#project, this.#manifest, this.#draft] = [root, project, manifest, draft];
    const present = (this.#present = checkoutsOf(root, project));
    for (const old of manifest.checkouts) {
      const found =
        present.find((checkout) => old.branch !== null && checkout.branch === old.branch) ??
        present.find(({ path }) => path === join(project.path, old.path));
      const path = old.path === '.' ? project.path : found?.path;
      if (path !== undefined) this.#here.set(this.#oldPath(old), path);
    }
  }

  #oldPath = ({ path }: OldCheckout): string => resolve(this.#manifest.project.path, path);

  #checkoutOf = (entry: Entry): OldCheckout => this.#manifest.checkouts[entry.checkout] as OldCheckout;

  oldCwd = (entry: Entry): string => join(this.#oldPath(this.#checkoutOf(entry)), entry.folder);

  /** Never outside the project, whatever symlinks there are. */
  #freePath(wanted: string): string | undefined {
    const project = this.#project;
    const listed =
      project.kind === 'repository' ? listWorktrees(project.commonDir).map(({ path }) => path) : [];
    const isFree = (path: string): boolean => !this.#draft.isTaken(path) && !listed.includes(path);
    const own = join(project.path, wanted);
    if (isHarmless(wanted) && realPath(own) === own && isFree(own)) return own;
    const folder = realPath(join(project.path, WORKTREES));
    if (!contains(project.path, folder)) return undefined;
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
    if (this.#made.has(branch)) return this.#made.get(branch);
    const state = findBranch(this.#root, repository, branch);
    if (state.kind === 'gone') return toMain(`this clone has no branch ${branch}`);
    if (state.kind === 'in-use') return toMain(describeBranch(branch, state));
    const path = this.#freePath(old.path);
    if (path === undefined) return toMain(`${WORKTREES} leads out of the project`);
    this.#draft.ensureFolder(dirname(path), 0o777);
    this.#draft.add(addWorktree({ repository, path, branch, startPoint: state.startPoint }));
    this.#draft.note(`The worktree of ${branch} is at ${path}.`);
    this.#made.set(branch, path);
    return path;
  }

  #shifts(): Shift[] {
    const main = this.#project.path;
    const olds = new Set([this.#manifest.project.path, ...this.#manifest.checkouts.map(this.#oldPath)]);
    return [...olds].map((from) => {
      const to = from === this.#manifest.project.path ? main : this.#here.get(from);
      return to === undefined
        ? { from, to: main, mode: 'copy', removed: true, trusted: false }
        : { from, to, mode: 'copy', trusted: false };
    });
  }

  /** A session that has come to the main checkout only for lack of its branch there keeps its worktree here. */
  #hasLeft(worktree: string, entry: Entry): boolean {
    const branch = this.#present.find(({ path }) => path === worktree)?.branch;
    return (
      this.#checkoutOf(entry).path !== '.' || this.#manifest.checkouts.some((old) => old.branch === branch)
    );
  }

  placeFor(entry: Entry, local: Session | undefined, mayChangeCheckout = false): Omit<Destination, 'id'> {
    const [old, main] = [this.#checkoutOf(entry), this.#project.path];
    const from = this.#oldPath(old);
    const localTop =
      local?.cwd !== undefined && isFolder(local.cwd)
        ? (findOutermostCheckout(local.cwd)?.path ?? main)
        : undefined;
    const stays = localTop !== undefined && (!mayChangeCheckout || !this.#hasLeft(localTop, entry));
    if (!stays && !this.#here.has(from)) this.#here.set(from, this.#make(old));
    const top = stays ? localTop : (this.#here.get(from) ?? main);
    // A worktree that is still to be made has the main checkout's folders, as far as can be told.
    const model = join(isFolder(top) ? top : main, entry.folder);
    const hasFolder = isFolder(model) && realPath(model) === model;
    const cwd = stays ? (local?.cwd ?? top) : join(top, hasFolder ? entry.folder : '.');
    const own: Shift[] = stays ? [{ from, to: top, mode: 'copy', trusted: false }] : [];
    const shifts = [...own, ...this.#shifts().filter((shift) => !stays || shift.from !== from)];
    return { cwd, shifts, worktree: top === main ? undefined : top };
  }

  /** The linked worktree here for one of the bundle's checkouts, if there is one or `make` can add it. */
  worktreeFor(index: number, make: boolean): string | undefined {
    const old = this.#manifest.checkouts[index] as OldCheckout;
    const from = this.#oldPath(old);
    if (make && !this.#here.has(from)) this.#here.set(from, this.#make(old));
    const path = this.#here.get(from);
    return path === this.#project.path ? undefined : path;
  }

  folderHere(old: string): string | undefined {
    const shifts = this.#shifts();
    return shiftOf(shifts, old) && shiftedCwd(shifts, old);
  }
}
