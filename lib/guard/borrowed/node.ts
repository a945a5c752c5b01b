// Workspace links that Node would follow into another checkout.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { exists, isFolder, realPath } from '../../system/files.ts';
import { shellCommand } from '../../system/text.ts';
import {
  type BorrowedPackage,
  type Borrowing,
  describePackages,
  isLink,
  nearestWith,
  otherCheckoutAt,
  ownCopyOf,
  upwardsFrom,
} from './borrowing.ts';

/** By the file that marks the top of an install. */
const INSTALLERS = {
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

export const installTop = (own: Checkout, folder: string): string | undefined =>
  nearestWith(own, folder, Object.keys(INSTALLERS));

// A session's start waits for these, and a `node_modules` has thousands of entries.
const linkNames = (modules: string): string[] =>
  readdirSync(modules, { withFileTypes: true })
    .filter((entry) => entry.name.startsWith('@') || entry.isSymbolicLink())
    .flatMap(({ name }) => {
      const path = `${modules}/${name}`;
      if (!name.startsWith('@')) return existsSync(path) ? [name] : [];
      return isFolder(path) ? linkNames(path).map((inner) => `${name}/${inner}`) : [];
    });

/** `nearer` are the `node_modules` in which Node looks first. */
function borrowedFrom(own: Checkout, modules: string, nearer: string[]): BorrowedPackage[] {
  // The members of a workspace lie side by side, so their checkout is looked up once.
  const holders = new Map<string, Checkout | undefined>();
  function otherAt(_: Checkout, path: string): Checkout | undefined {
    const folder = existsSync(`${path}/.git`) ? path : dirname(path);
    if (!holders.has(folder)) holders.set(folder, otherCheckoutAt(own, folder));
    return holders.get(folder);
  }
  const shadowing = nearer.filter(isFolder);
  return linkNames(modules)
    .filter((name) => !shadowing.some((folder) => existsSync(`${folder}/${name}`)))
    .map((name) => ({ name, leadsTo: realpathSync.native(`${modules}/${name}`) }))
    .filter(({ leadsTo }) => ownCopyOf(own, leadsTo, otherAt));
}

/** The `node_modules` of these folders that are links. */
export const linkedModules = (own: Checkout, folders: string[]): string[] =>
  [...new Set(['.', ...folders])].map((folder) => join(own.path, folder, 'node_modules')).filter(isLink);

/** The links go first, or the install would write through them. */
function ownInstallCommand(top: string, links: string[]): string {
  const [, installer = 'npm'] = Object.entries(INSTALLERS).find(([file]) => exists(join(top, file))) ?? [];
  const unlink = links.length > 0 ? [['rm', '--', ...links.map((link) => relative(top, link))]] : [];
  return [['cd', top], ...unlink, [installer, 'install']].map(shellCommand).join(' && ');
}

/** A copied `node_modules` can hold absolute links too, so the one at the top is read even if it is real. */
export function borrowedByNode(own: Checkout, folders: string[]): Borrowing[] {
  const links = linkedModules(own, folders);
  const searched = upwardsFrom(own.path).map((folder) => join(folder, 'node_modules'));
  const found = [...new Set([...searched, ...links])].filter(isFolder).flatMap((modules) => {
    const packages = borrowedFrom(own, modules, searched.slice(0, Math.max(0, searched.indexOf(modules))));
    const folder = links.includes(modules) ? dirname(modules) : own.path;
    const top = installTop(own, folder) ?? (exists(join(own.path, 'package.json')) ? own.path : folder);
    return packages.length > 0 ? [{ modules, packages, top }] : [];
  });
  // One install mends all the folders of a workspace.
  return found
    .filter((first) => found.find(({ top }) => top === first.top) === first)
    .map(({ modules, top }) => {
      const all = found.filter((each) => each.top === top).flatMap(({ packages }) => packages);
      const packages = [...new Map(all.map((each) => [each.name, each])).values()];
      const inInstall = links.filter((link) => link.startsWith(`${top}/`));
      return {
        kind: 'node',
        through: realPath(modules),
        packages,
        message: describePackages(own, packages, modules),
        next: ownInstallCommand(top, inInstall),
      };
    });
}
