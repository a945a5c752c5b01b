// Whether deleting a file of a copy loses nothing. Each answer rests on content that was just read in the original.
import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { findCheckout } from '../checkout/checkout.ts';
import { commonDirOf } from '../checkout/pointers.ts';
import { contains, repath } from '../paths/containment.ts';
import type { Root } from '../store/root.ts';
import { temporaryWriter } from '../system/durable.ts';
import { isFinderFile } from '../system/files.ts';
import { isRefusal } from '../system/refusal.ts';
import { entryAt, pathIn, sameContent, startsWithFile, type Subpath } from '../system/tree.ts';
import { gitFolderOf } from './git-folder.ts';
import { RepositoryReader } from './repository-reader.ts';
import { isTransient } from './transient.ts';

/** A larger file is not read into memory to look for it in git. */
const LARGEST_BLOB = 2 ** 28;

/** git's records of where its refs are and were. They hold no content of their own. */
const BOOKKEEPING =
  /^([A-Z_]*(HEAD|MSG|MERGE)|packed-refs|(refs|reftable|logs)\/.+|info\/refs|sharedindex\..+|gc\.\w+)$/;

interface CopyPair {
  root: Root;
  original: string;
  /** Where the copy lies whole. */
  copy: string;
  /** A file of the copy that is no newer than this is as it was copied. */
  madeMs: number;
}

/** Judges the files of a copy. `top` is where they lie at that moment. */
export function safeToDeleteCheck({
  root,
  original,
  copy,
  madeMs,
}: CopyPair): (top: string, subpath: Subpath, stats: Stats) => boolean {
  const readers = new Map<string, RepositoryReader>();
  const reader = (gitDir: string): RepositoryReader =>
    readers.get(gitDir) ?? readers.set(gitDir, new RepositoryReader(root, gitDir)).get(gitDir)!;
  const verdicts = new Map<string, boolean>();

  function originalHas(what: 'hasObjectsOf' | 'hasHistoryOf', commonDir: string): boolean {
    // The copy of a linked worktree shares its repository.
    if (!contains(original, commonDir)) return true;
    const key = `${what} ${commonDir}`;
    const verdict = verdicts.get(key) ?? reader(commonDir)[what](reader(repath(commonDir, original, copy)));
    verdicts.set(key, verdict);
    return verdict;
  }

  function isSafeInGitDir(file: Buffer, twin: string, gitDir: string, isAsCopied: boolean): boolean {
    const name = twin.slice(gitDir.length + 1);
    const commonDir = commonDirOf(gitDir);
    if (name.startsWith('rootbound/')) return true;
    if (name.startsWith('objects/')) return originalHas('hasObjectsOf', commonDir);
    // The original may have removed a worktree since, with its entry.
    const own = name.replace(/^worktrees\/[^/]+\//, '');
    if (own === 'index') return reader(commonDir).hasStaged(file.toString(), twin);
    const isBookkeeping = BOOKKEEPING.test(own) || /^(gitdir|commondir|locked)$/.test(own);
    return isAsCopied && isBookkeeping && originalHas('hasHistoryOf', commonDir);
  }

  function isKeptByGit(file: Buffer, subpath: Subpath, stats: Stats): boolean {
    const [twin, gitFolder] = [pathIn(original, subpath), gitFolderOf(original, subpath)];
    if (gitFolder !== undefined) {
      const gitDir = pathIn(original, gitFolder).toString();
      return isSafeInGitDir(file, twin.toString(), gitDir, stats.mtimeMs <= madeMs);
    }
    const folder = dirname(twin.toString());
    // A file that the original no longer has is the copy's own, whatever its history holds.
    const checkout = entryAt(twin) && stats.size <= LARGEST_BLOB ? findCheckout(folder) : undefined;
    return checkout !== undefined && reader(checkout.commonDir).hasCommitted(file);
  }

  return (top, subpath, stats) => {
    const [file, twin] = [pathIn(top, subpath), pathIn(original, subpath)];
    if (isTransient(original, subpath, stats) || sameContent(file, twin)) return true;
    if (isFinderFile(twin.toString()) || temporaryWriter(subpath) !== undefined) return true;
    if (!stats.isFile()) return false;
    // Transcripts and logs only grow.
    if (stats.mtimeMs <= madeMs && entryAt(twin)?.isFile() && startsWithFile(twin, file)) return true;
    try {
      return isKeptByGit(file, subpath, stats);
    } catch (error) {
      // git fails over a commit that the original does not have.
      if (isRefusal(error)) return false;
      throw error;
    }
  };
}
