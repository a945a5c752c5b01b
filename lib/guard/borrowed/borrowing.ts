// What the finders of borrowed code share.
import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Checkout, checkoutHolding } from '../../checkout/checkout.ts';
import { gitText, readingAt } from '../../checkout/git.ts';
import { contains } from '../../paths/containment.ts';
import type { Root } from '../../store/root.ts';
import { exists } from '../../system/files.ts';
import { isRefusal, unlessMissing } from '../../system/refusal.ts';
import { listSome } from '../owner/wording.ts';

/** One way in which a checkout's tests would run another checkout's code. */
export interface Borrowing {
  kind: 'node' | 'python' | 'cargo';
  /** The real path of the `node_modules`, venv or target folder. */
  through: string;
  packages: BorrowedPackage[];
  message: string;
  /** A command that gives the checkout its own. */
  next: string;
}

export interface BorrowedPackage {
  name: string;
  leadsTo: string;
}

/** The folders that hold a tracked manifest, relative to a checkout. The top is `.`. */
export type PackageFolders = Record<Borrowing['kind'], string[]>;

export const MANIFESTS = {
  node: ['package.json'],
  python: ['pyproject.toml', 'setup.py', 'setup.cfg'],
  cargo: ['Cargo.toml'],
};

/** Where git does not run, as when a client's PATH lacks it, those at the top are still found. */
function trackedManifests(root: Root, { path }: Checkout): string[] {
  const names = Object.values(MANIFESTS).flat();
  try {
    const patterns = names.map((name) => `:(glob)**/${name}`);
    return gitText(readingAt(root, path), ['ls-files', '-z', '--', ...patterns]).split('\0');
  } catch (error) {
    if (isRefusal(error)) return names.filter((name) => exists(join(path, name)));
    throw error;
  }
}

export function packageFolders(root: Root, checkout: Checkout): PackageFolders {
  const files = trackedManifests(root, checkout);
  const holding = (names: string[]): string[] => [
    ...new Set(files.filter((file) => names.includes(basename(file))).map((file) => dirname(file))),
  ];
  return {
    node: holding(MANIFESTS.node),
    python: holding(MANIFESTS.python),
    cargo: holding(MANIFESTS.cargo),
  };
}

export const isLink = (path: string): boolean =>
  unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink() === true;

/** A folder and those above it, the nearest first. */
export const upwardsFrom = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...upwardsFrom(dirname(folder))];

/** The nearest folder of a checkout, at or above `folder`, that has one of these files. */
export const nearestWith = (checkout: Checkout, folder: string, names: string[]): string | undefined =>
  upwardsFrom(folder).find(
    (above) => contains(checkout.path, above) && names.some((name) => exists(join(above, name))),
  );

/** The other checkout of the project that holds a real path. */
export function otherCheckoutAt(own: Checkout, path: string): Checkout | undefined {
  const holder = checkoutHolding(own.commonDir, path);
  return holder && holder.kind !== 'bare' && holder.path !== own.path ? holder : undefined;
}

/** Whether an entry lies in the checkout itself, wherever it leads if it is a link. */
export const liesIn = (own: Checkout, entry: string): boolean =>
  contains(own.path, entry) && !otherCheckoutAt(own, dirname(entry));

/** Where a checkout has its own copy of source code that lies in another. An installed dependency is no source. */
export function ownCopyOf(own: Checkout, path: string, otherAt = otherCheckoutAt): string | undefined {
  const other = /\/(node_modules|site-packages)(\/|$)/.test(path) ? undefined : otherAt(own, path);
  const copy = other && own.path + path.slice(other.path.length);
  const stats =
    copy === undefined ? undefined : unlessMissing(() => lstatSync(copy, { throwIfNoEntry: false }));
  return stats && !stats.isSymbolicLink() ? copy : undefined;
}

export const describePackages = (own: Checkout, packages: BorrowedPackage[], through: string): string =>
  `Tests in ${own.path} would run another checkout's code. Through ${through}, ${listSome(
    packages.map(({ name, leadsTo }) => `${name} leads to ${leadsTo}`),
    3,
  )}.`;
