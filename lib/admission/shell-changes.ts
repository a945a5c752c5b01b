// Which checkout of a project each effect of a command falls on.
import { join } from 'node:path';
import { type Checkout, checkoutHolding, findCheckout } from '../checkout/checkout.ts';
import { branchOf, listCheckouts, repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import type { Effect, FileChange, GitChange } from '../shell/effects.ts';
import { isKnown, UNKNOWN } from '../shell/text.ts';
import { traceCommand } from '../shell/trace.ts';
import type { Root } from '../store/root.ts';
import { askGit } from './shell-git-answers.ts';

export interface CheckoutChange {
  effect: Effect & (FileChange | GitChange);
  checkout: Checkout;
}

/** A longer command passes unread, so that no hook is kept waiting. */
const MAX_COMMAND_LENGTH = 2 ** 20;

/** The project's checkouts, and the folders in which the command makes new ones. */
interface Layout {
  commonDir: string;
  checkouts: Checkout[];
  added: string[];
}

function holderOf({ commonDir, added }: Layout, path: string, anchor = path): Checkout[] {
  const holder = added.some((folder) => contains(folder, path))
    ? undefined
    : checkoutHolding(commonDir, anchor);
  return holder && holder.kind !== 'bare' ? [holder] : [];
}

function changedByFile(layout: Layout, { kind, path, anchor }: FileChange): Checkout[] {
  const { commonDir, checkouts, added } = layout;
  const [known = ''] = path.split(UNKNOWN);
  // The unknown rest could lead into any checkout that lies further down, or name an ignored file.
  if (known !== path && checkouts.some((checkout) => `${checkout.path}/`.startsWith(known))) return [];
  if (kind === 'make-folder' && added.some((folder) => contains(path, folder))) return [];
  const hitWhole = checkouts.filter(
    ({ path: top, gitDir }) =>
      (kind === 'delete' && (contains(path, top) || contains(path, gitDir))) ||
      path === join(gitDir, 'HEAD') ||
      path === join(gitDir, 'index'),
  );
  // All checkouts share the rest of the repository's own folder.
  return hitWhole.length > 0 || contains(commonDir, path) ? hitWhole : holderOf(layout, path, anchor);
}

function changedByGit(layout: Layout, { action, folder, gitDir, workTree }: GitChange): Checkout[] {
  const { checkouts } = layout;
  if (![folder, gitDir ?? '', workTree ?? ''].every(isKnown)) return [];
  const stateOwners =
    gitDir === undefined
      ? holderOf(layout, folder)
      : checkouts.filter((checkout) => gitDir === checkout.gitDir || gitDir === join(checkout.path, '.git'));
  const top = workTree ?? (gitDir === undefined ? undefined : folder);
  const fileOwners = top === undefined ? stateOwners : holderOf(layout, top);
  // A submodule has branches and worktrees of its own.
  const isOurs = (): boolean =>
    stateOwners.length > 0 && (gitDir !== undefined || findCheckout(folder)?.commonDir === layout.commonDir);
  switch (action.type) {
    case 'change':
      return [...(action.state ? stateOwners : []), ...(action.files ? fileOwners : [])];
    case 'land':
    case 'commit':
      return stateOwners;
    case 'switch':
      return stateOwners.filter((checkout) => action.name !== branchOf(checkout) && action.name !== 'HEAD');
    case 'move-branch':
      return isOurs() ? checkouts.filter((checkout) => branchOf(checkout) === action.branch) : [];
    case 'remove-worktree': {
      // git also takes the last segments of a worktree's path, if only one ends so.
      const linked = isOurs() ? checkouts.filter(({ kind }) => kind === 'linked') : [];
      const bySuffix = linked.filter(({ path }) => path.endsWith(`/${action.typed}`));
      return bySuffix.length === 1 ? bySuffix : linked.filter(({ path }) => path === action.path);
    }
  }
}

/** What a command does to the checkouts of the project that `member` is in, in order. */
export function checkoutChanges(
  root: Root,
  member: Checkout,
  command: string,
  cwd: string,
): CheckoutChange[] {
  if (command.length > MAX_COMMAND_LENGTH) return [];
  const { effects, malformed } = traceCommand(command, { cwd, home: root.env.HOME, askGit });
  if (malformed || effects.length === 0) return [];
  const layout = {
    commonDir: member.commonDir,
    checkouts: listCheckouts(repositoryOf(member)),
    added: effects.flatMap((effect) => (effect.kind === 'new-checkout' ? effect.path : [])),
  };
  return effects.flatMap((effect) => {
    if (effect.kind === 'new-checkout') return [];
    const changed = effect.kind === 'git' ? changedByGit(layout, effect) : changedByFile(layout, effect);
    return changed.map((checkout) => ({ effect, checkout }));
  });
}
