import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeMadeFolders } from '../agents/shared/hooks/hook-file.ts';
import { rootStanding } from '../store/root-mark.ts';
import { homeFolder, type Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { exists, realPath } from '../system/files.ts';
import { errorCode } from '../system/refusal.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';
import type { InstallStep } from './steps.ts';

const linkPath = (root: Root): string => join(homeFolder(root.env), '.local', 'bin', 'rootbound');

const isOwnLink = (root: Root): boolean =>
  exists(linkPath(root)) && realPath(linkPath(root)) === realPath(launcherPath(root));

/** A link that `init` made for a root that is no longer there. */
const isLeftOver = (link: string): boolean =>
  !exists(realPath(link)) && readlinkSync(link).endsWith('/rootbound/bin/rootbound');

function makeLink(root: Root, link: string): boolean {
  try {
    if (exists(link) && isLeftOver(link)) rmSync(link);
    const linkFolder = mkdirSync(dirname(link), { recursive: true });
    if (linkFolder !== undefined) updateInstallRecord(root, { linkFolder });
    symlinkSync(launcherPath(root), link);
    return true;
  } catch (error) {
    // The link is a convenience: every suggested command works without it.
    if (['EEXIST', 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}

/** Links the launcher into `~/.local/bin` if that name is free. */
export function linkLauncher(root: Root, dryRun: boolean): InstallStep[] {
  const path = linkPath(root);
  if (isOwnLink(root)) return [{ what: 'link', path, changed: false }];
  if (rootStanding(root).kind === 'copy') return [];
  const changed = dryRun ? !exists(path) || isLeftOver(path) : makeLink(root, path);
  return changed ? [{ what: 'link', path, changed }] : [];
}

export function unlinkLauncher(root: Root): InstallStep[] {
  if (rootStanding(root).kind === 'copy' || !isOwnLink(root)) return [];
  rmSync(linkPath(root));
  removeMadeFolders(dirname(linkPath(root)), { keys: [], madeFolder: readInstallRecord(root)?.linkFolder });
  return [{ what: 'link', path: linkPath(root), changed: true }];
}
