// Each import has a private folder in the root. It lasts as long as the journal that needs it.
import { mkdirSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { contains } from '../paths/containment.ts';
import { type Root, statePath } from '../store/root.ts';
import { syncPath } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { isRunning } from '../system/process.ts';
import { journalNames } from './journal-files.ts';
import { readJournals } from './journal.ts';

export interface Staging {
  /** The folder's own name, for the journal. */
  name: string;
  /** The bundle's files. Those that no write takes are deleted at the end. */
  unpacked: string;
  /** What an undo needs. */
  kept: string;
}

const importsFolder = (root: Root): string => statePath(root, 'imports');

/** Deletes what no journal needs. An unreadable journal might need anything. */
export function pruneStaging(root: Root): void {
  const journals = readJournals(root, () => {});
  const areAllKnown = journals.length === journalNames(root).length;
  for (const name of namesIn(importsFolder(root))) {
    const [journal, writer] = [journals.find(({ staging }) => staging === name), Number.parseInt(name, 10)];
    const isOwn = writer === process.pid;
    if (!isOwn && isRunning(writer)) continue;
    if (!journal && (isOwn || areAllKnown))
      rmSync(join(importsFolder(root), name), { recursive: true, force: true });
    else if (journal?.state === 'applied')
      rmSync(join(importsFolder(root), name, 'unpacked'), { recursive: true, force: true });
  }
}

export async function withStaging<T>(root: Root, work: (staging: Staging) => Promise<T>): Promise<T> {
  const firstMade = mkdirSync(importsFolder(root), { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(importsFolder(root), `${process.pid}-`));
  const staging = { name: basename(folder), unpacked: join(folder, 'unpacked'), kept: join(folder, 'kept') };
  try {
    for (const path of [staging.unpacked, staging.kept]) mkdirSync(path);
    for (const path of [folder, importsFolder(root)]) syncPath(path);
    return await work(staging);
  } finally {
    pruneStaging(root);
    // A refusal or a dry run leaves not even a folder.
    for (
      let path = importsFolder(root);
      firstMade && contains(firstMade, path) && namesIn(path).length === 0;
      path = dirname(path)
    )
      rmdirSync(path);
  }
}
