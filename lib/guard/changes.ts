// Which checkouts each effect of a call falls on.
import { join } from 'node:path';
import { type Checkout, checkoutHolding, findCheckout, findOutermostCheckout } from '../checkout/checkout.ts';
import { namedWorktrees } from '../checkout/named-worktree.ts';
import { branchOf, isSameBranch, listCheckouts, repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import type { Effect, FileChange, GitChange, Trace } from '../shell/effects.ts';
import { isKnown, SOME_FILE, UNKNOWN } from '../shell/text.ts';
import type { Change } from './call.ts';

/** One project's checkouts, and the folders in which the call makes new ones. */
interface Layout {
  commonDir: string;
  checkouts(): Checkout[];
  added: string[];
}

const isAdded = ({ added }: Layout, path: string): boolean => added.some((folder) => contains(folder, path));

function holderOf(layout: Layout, path: string, anchor = path): Checkout[] {
  const holder = isAdded(layout, path) ? undefined : checkoutHolding(layout.commonDir, anchor);
  return holder && holder.kind !== 'bare' ? [holder] : [];
}

function stateFiles(checkout: Checkout): string[] {
  const { gitDir, commonDir } = checkout;
  const branch = branchOf(checkout);
  return [
    join(gitDir, 'HEAD'),
    join(gitDir, 'index'),
    ...(branch ? [join(commonDir, 'refs/heads', branch)] : []),
  ];
}

function changedByFile(layout: Layout, { kind, path, anchor }: FileChange): Checkout[] {
  const { commonDir, added } = layout;
  const [known = ''] = path.split(UNKNOWN);
  const isPlain = kind === 'write' && known === path && !contains(commonDir, path);
  if (isPlain) return holderOf(layout, path, anchor);
  const checkouts = layout.checkouts();
  // The unknown rest could lead into any checkout that lies further down, or name an ignored file.
  if (known !== path && checkouts.some((checkout) => `${checkout.path}/`.startsWith(known))) return [];
  if (kind === 'make-folder' && added.some((folder) => contains(path, folder))) return [];
  const hitWhole = checkouts.filter(
    (checkout) =>
      (kind === 'delete' && (contains(path, checkout.path) || contains(path, checkout.gitDir))) ||
      (contains(commonDir, path) && stateFiles(checkout).includes(path)),
  );
  // All checkouts share the rest of the repository's own folder.
  return hitWhole.length > 0 || contains(commonDir, path) ? hitWhole : holderOf(layout, path, anchor);
}

function changedByGit(layout: Layout, { action, folder, gitDir, workTree }: GitChange): Checkout[] {
  const checkouts = layout.checkouts();
  if (![folder, gitDir ?? '', workTree ?? ''].every(isKnown)) return [];
  const stateOwners =
    gitDir === undefined
      ? holderOf(layout, folder)
      : checkouts.filter((checkout) => gitDir === checkout.gitDir || gitDir === join(checkout.path, '.git'));
  const top = workTree ?? (gitDir === undefined ? undefined : folder);
  const fileOwners = top === undefined ? stateOwners : holderOf(layout, top);
  // A submodule has branches and worktrees of its own.
  const isOurs = (): boolean =>
    gitDir === undefined
      ? findCheckout(folder)?.commonDir === layout.commonDir && !isAdded(layout, folder)
      : stateOwners.length > 0 || gitDir === layout.commonDir;
  switch (action.type) {
    case 'change':
      return [...(action.state ? stateOwners : []), ...(action.files ? fileOwners : [])];
    case 'land':
    case 'commit':
      return stateOwners;
    case 'switch':
      return stateOwners.filter((checkout) => action.name !== branchOf(checkout) && action.name !== 'HEAD');
    case 'move-branch':
      return isOurs()
        ? checkouts.filter((checkout) => isSameBranch(layout.commonDir, branchOf(checkout), action.branch))
        : [];
    case 'remove-worktree':
      return isOurs() ? namedWorktrees(checkouts, action.typed, action.path) : [];
  }
}

function layoutOf(member: Checkout, added: string[]): Layout {
  let listed: Checkout[] | undefined;
  return {
    commonDir: member.commonDir,
    added,
    checkouts: () => (listed ??= listCheckouts(repositoryOf(member))),
  };
}

/** Each effect is looked at in the project that it lies in, and in those of `folders`, which it may hold whole. */
export function listChanges(effects: Effect[], folders: string[]): Change[] {
  const added = effects.flatMap((effect) => (effect.kind === 'new-checkout' ? effect.path : []));
  const byProject = new Map<string, Layout>();
  const byFolder = new Map<string, Layout | undefined>();
  function layoutAt(folder: string): Layout | undefined {
    if (!byFolder.has(folder)) {
      const member = isKnown(folder) ? findOutermostCheckout(folder) : undefined;
      if (member && !byProject.has(member.commonDir))
        byProject.set(member.commonDir, layoutOf(member, added));
      byFolder.set(folder, member && byProject.get(member.commonDir));
    }
    return byFolder.get(folder);
  }
  const layoutsAt = (places: (string | undefined)[]): Layout[] => [
    ...new Set([...folders, ...places].flatMap((place) => (place && layoutAt(place)) || [])),
  ];
  function checkoutsOf(effect: Effect): Checkout[] {
    if (effect.kind === 'git')
      return layoutsAt([effect.folder, effect.gitDir, effect.workTree]).flatMap((one) =>
        changedByGit(one, effect),
      );
    return isFileChange(effect)
      ? layoutsAt([effect.anchor]).flatMap((one) => changedByFile(one, effect))
      : [];
  }
  return effects.flatMap((effect): Change[] => {
    const checkouts = checkoutsOf(effect);
    return (checkouts.length > 0 ? checkouts : [undefined]).map((checkout) => ({ effect, checkout }));
  });
}

/** git refuses to take, set or delete a branch that is checked out elsewhere, but only if it is spelled the same. */
export function listRespelledBranches({ effects, shared }: Trace): Change[] {
  const calls = [...shared, ...effects.filter((effect) => effect.kind === 'git')];
  return calls.flatMap(({ action, ...call }) => {
    const branch = action.type === 'drop-branch' ? action.branch : action.type === 'switch' && action.name;
    if (!branch) return [];
    const move = { type: 'move-branch', branch } as const;
    const effect: Effect = {
      ...call,
      kind: 'git',
      action: move,
      uncommitted: undefined,
      afterOpenMerge: false,
    };
    return listChanges([effect], []).filter(({ checkout }) => checkout && branchOf(checkout) !== branch);
  });
}

export const isFileChange = (effect: Effect): effect is Effect & FileChange => 'anchor' in effect;

export const addsWorktree = (effect: Effect): boolean =>
  effect.kind === 'new-checkout' && /\bworktree\s+add\b/.test(effect.part);

export const removesCheckout = ({ effect, checkout }: Change): boolean =>
  effect.kind === 'git'
    ? effect.action.type === 'remove-worktree'
    : effect.kind === 'delete' && checkout !== undefined && contains(effect.path, checkout.path);

/** The file that stands for a change, when git or a glob is asked about it. */
export const fileOf = ({ kind, path }: FileChange): string =>
  kind === 'make-folder' || kind === 'fill-folder' ? join(path, SOME_FILE) : path;
