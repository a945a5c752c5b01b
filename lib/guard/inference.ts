// Which worktree a free caller has begun to work in.
import { basename, join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { isTracked } from '../checkout/tracked.ts';
import { contains, repath } from '../paths/containment.ts';
import type { FileChange, Origin } from '../shell/effects.ts';
import { isKnown, SOME_FILE } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import { exists, isFolder } from '../system/files.ts';
import type { Call, CheckoutChange } from './call.ts';
import { addsWorktree, isFileChange, removesCheckout } from './changes.ts';
import { ignoredAmong } from './checkout-state.ts';

const landsInMain = ({ effect, checkout }: CheckoutChange): boolean =>
  checkout.kind === 'main' && effect.kind === 'git' && effect.action.type === 'land';

const isLocalEnvFile = (root: Root, path: string): boolean =>
  /^\.env($|\.)/.test(basename(path)) && !(exists(path) && isTracked(root, path));

/** An install of what the manifest lists may write the lock file, but seldom changes it. */
const isInstallOfListed = ({ command }: Call, { part, path }: Origin & FileChange): boolean =>
  /lock|shrinkwrap/.test(basename(path)) && (command?.trace?.installs ?? []).some((one) => one.part === part);

/** Setting a worktree up, landing it or taking it down is no work. */
function mayBeWork(root: Root, call: Call, change: CheckoutChange): boolean {
  const { effect } = change;
  if (removesCheckout(change) || landsInMain(change)) return false;
  if (effect.kind === 'git') return !/^submodule (-\S+ )*update\b/.test(effect.words.join(' '));
  if (!isFileChange(effect) || effect.kind === 'make-folder') return false;
  return !isInstallOfListed(call, effect) && !isLocalEnvFile(root, effect.path);
}

/** The call's changes to the project of `member`, with those in a worktree that it first adds. */
function withAddedWorktrees({ changes }: Call, member: Checkout): CheckoutChange[] {
  const { commonDir } = member;
  const added = changes.flatMap(({ effect }): Checkout[] =>
    effect.kind === 'new-checkout' && addsWorktree(effect) && isKnown(effect.path)
      ? [
          {
            kind: 'linked',
            path: effect.path,
            gitDir: join(commonDir, 'worktrees', basename(effect.path)),
            commonDir,
          },
        ]
      : [],
  );
  return changes.flatMap(({ effect, checkout: listed }) => {
    const checkout =
      listed ?? added.find(({ path }) => contains(path, effect.kind === 'git' ? effect.folder : effect.path));
    return checkout?.commonDir === commonDir ? { effect, checkout } : [];
  });
}

/**
 * The worktree in which a call changes git's state, or a file that git does not ignore. It may not be there yet.
 * A call that changes several worktrees, or ends in main, is coordinating them and works in none.
 */
export async function worktreeWorkedIn(
  root: Root,
  call: Call,
  member: Checkout,
): Promise<Checkout | undefined> {
  function namesOf({ effect, checkout }: CheckoutChange): string[] {
    if (!isFileChange(effect)) return [];
    const path = isFolder(checkout.gitDir) ? effect.path : repath(effect.path, checkout.path, member.path);
    // A pattern such as `node_modules/` matches no link of that name, so a file in it is asked about too.
    return [path, join(path, SOME_FILE)];
  }
  const changes = withAddedWorktrees(call, member).filter((change) => mayBeWork(root, call, change));
  const ignored = await ignoredAmong(root, changes.flatMap(namesOf));
  const places = changes
    .filter((change) => !namesOf(change).some((name) => ignored.has(name)))
    .map(({ checkout }) => checkout);
  const last = places.at(-1);
  const isAlone = places.every(({ kind, path }) => kind === 'main' || path === last?.path);
  return last?.kind === 'linked' && isAlone ? last : undefined;
}
