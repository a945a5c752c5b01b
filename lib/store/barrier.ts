// The maintenance barrier is a lock on an empty SQLite file: the system frees it when its holder dies.
// A carry locks out readers too and a registry writer does not, so a waiter can tell which one it waits for.
import { statSync, truncateSync } from 'node:fs';
import { pause } from '../system/process.ts';
import { Refusal } from '../system/refusal.ts';
import { connectPrivate, type Database, isBusy } from '../system/sqlite.ts';
import { markRootInUse } from './root-mark.ts';
import { type Root, statePath } from './root.ts';

export interface Barrier {
  readonly root: Root;
  release(): void;
}

const WRITER_WAIT_MS = 10_000;
/** A carry holds the lock briefly while it gives up waiting, so one failed read proves nothing. */
const LEAST_CARRY_WAIT_MS = 100;

function attempt(database: Database, statement: string): boolean {
  try {
    database.exec(statement);
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw error;
  }
}

/** Takes the barrier. It waits out other registry writers, and a carry only for `carryWaitMs`. */
export function takeBarrier(root: Root, holder: 'carry' | 'writer', carryWaitMs = 0): Barrier {
  const file = statePath(root, 'barrier.sqlite3');
  // It never holds data, so whatever is in it is damage. Emptied in place, it stays the file that others lock.
  if (statSync(file, { throwIfNoEntry: false })?.size) truncateSync(file);
  const database = connectPrivate(file, 0);
  const release = (): void => {
    if (database.isTransaction) database.exec('ROLLBACK');
    database.close();
  };
  const begin = `PRAGMA journal_mode = MEMORY; BEGIN ${holder === 'carry' ? 'EXCLUSIVE' : 'IMMEDIATE'}`;
  const started = Date.now();
  let lastReadable = started;
  try {
    while (!attempt(database, begin)) {
      if (attempt(database, 'PRAGMA schema_version')) lastReadable = Date.now();
      else if (Date.now() - lastReadable > Math.max(carryWaitMs, LEAST_CARRY_WAIT_MS)) {
        throw new BarrierHeld(`A carry is at work in ${root.path}. Try again when it has finished.`);
      }
      if (Date.now() - started > WRITER_WAIT_MS + carryWaitMs) {
        throw new Refusal(`Another rootbound process holds ${file} and does not let go. Is it suspended?`);
      }
      pause(2 + Math.random() * 10);
    }
    markRootInUse(root);
  } catch (error) {
    release();
    throw error;
  }
  return { root, release };
}

class BarrierHeld extends Refusal {
  readonly heldByCarry = true;
}

/** Whether a failure only means that a carry is at work, which background upkeep need not report. */
export const isHeldByCarry = (error: unknown): boolean => error instanceof Error && 'heldByCarry' in error;
