// Finds the ways in which a checkout's tests would run another checkout's code. It runs none of the project's.
import type { Checkout } from '../../checkout/checkout.ts';
import type { Root } from '../../store/root.ts';
import type { Environment } from '../../system/environment.ts';
import { type Borrowing, packageFolders, type PackageFolders } from './borrowing.ts';
import { borrowedByCargo } from './cargo.ts';
import { borrowedByNode } from './node.ts';
import { activeVenv, borrowedByPython, venvsIn } from './python.ts';

function search(env: Environment, own: Checkout, folders: PackageFolders): Borrowing[] {
  const active = activeVenv(env);
  return [
    ...borrowedByNode(own, folders.node),
    ...borrowedByPython(own, [...venvsIn(own, folders.python), ...(active ? [active] : [])]),
    ...borrowedByCargo(env, own, folders.cargo),
  ];
}

export const findBorrowed = (root: Root, own: Checkout): Borrowing[] =>
  search(root.env, own, packageFolders(root, own));

export const findBorrowedIn = (own: Checkout, venv: string): Borrowing[] => borrowedByPython(own, [venv]);

/**
 * By each checkout's path. The active venv counts only for the `current` one, whose shell it is.
 * What is borrowed lies in the first checkout, so its list of packages serves for all.
 */
export function borrowedInProject(
  root: Root,
  checkouts: Checkout[],
  current?: string,
): Map<string, Borrowing[]> {
  const [first, second] = checkouts;
  if (!first || !second) return new Map();
  const folders = packageFolders(root, first);
  const elsewhere = { ...root.env, VIRTUAL_ENV: undefined, CONDA_PREFIX: undefined, PATH: undefined };
  return new Map(
    checkouts.map((own) => [own.path, search(own.path === current ? root.env : elsewhere, own, folders)]),
  );
}
