import { renameSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { syncPath } from '../system/durable.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { isRefusal, Refusal, unlessMissing } from '../system/refusal.ts';
import { damagedLedger, ledgerFile, withExistingTable } from './table.ts';

export const WHAT_A_NEW_LEDGER_FORGETS =
  'A new ledger knows no earlier call: the retry of an UNKNOWN one is no longer held, and a key of `once` runs again. ' +
  'Check by hand before you repeat any.';

export function isLedgerDamaged(root: Root): boolean {
  try {
    return withExistingTable(root, (table) => table.isIntact()) === false;
  } catch (error) {
    if (isRefusal(error) && error.message === damagedLedger(root).message) return true;
    throw error;
  }
}

/** Renames a damaged ledger, so that the next call starts a new one. Gives its new path. */
export function setLedgerAside(root: Root): string {
  const file = ledgerFile(root);
  const refuseIfIntact = (): void => {
    if (isLedgerDamaged(root)) return;
    throw new Refusal(
      `There is no damaged ledger at ${file}, so nothing was set aside.`,
      suggest(root, 'slots'),
    );
  };
  refuseIfIntact();
  return withFolderLock(file, () => {
    // Another run may have been first, and a call may have started the new ledger since.
    refuseIfIntact();
    const aside = `${file}.damaged-${new Date().toISOString().replaceAll(':', '')}`;
    // The log goes first, so that a new ledger never meets the old one's.
    for (const suffix of ['-wal', '-shm', '']) unlessMissing(() => renameSync(file + suffix, aside + suffix));
    syncPath(dirname(file));
    return aside;
  });
}
