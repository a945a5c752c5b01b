import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rootStanding } from '../store/root-mark.ts';
import { homeFolder, type Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { exists, realPath } from '../system/files.ts';
import { errorCode } from '../system/refusal.ts';

const linkPath = (root: Root): string => join(homeFolder(root.env), '.local', 'bin', 'rootbound');

/** `~/.local/bin/rootbound`, if it leads to this root's launcher. */
export function ownLink(root: Root): string | undefined {
  const link = linkPath(root);
  return exists(link) && realPath(link) === realPath(launcherPath(root)) ? link : undefined;
}

/** A link that `init` made for a root that is no longer there. */
const isLeftOver = (link: string): boolean =>
  !exists(realPath(link)) && readlinkSync(link).endsWith('/rootbound/bin/rootbound');

/** Links the launcher into `~/.local/bin` if that name is free. Returns whether it did. */
export function linkLauncher(root: Root): boolean {
  const link = linkPath(root);
  if (rootStanding(root).kind === 'copy') return false;
  try {
    if (exists(link) && isLeftOver(link)) rmSync(link);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(launcherPath(root), link);
    return true;
  } catch (error) {
    // The link is a convenience: every suggested command works without it.
    if (['EEXIST', 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}
