// A save as the hooks make it: it never fails, and says in lines what the user has yet to be told.
import { renameSync } from 'node:fs';
import type { Root } from '../../store/root.ts';
import { describeError, unlessMissing } from '../../system/refusal.ts';
import { isCorrupt } from '../../system/sqlite.ts';
import { clearFailure, describeOmission, noteFailure } from '../omissions.ts';
import { storeFile } from '../store.ts';
import { makeSavePoint, Overdue, type Saved, type SaveRequest } from './save.ts';
import type { Omission } from './select.ts';

export interface Attempt {
  saved?: Saved | undefined;
  isOverdue?: boolean;
  hasFailed?: boolean;
  notices: string[];
}

const MOST_NAMED = 5;

export function describeUntold(top: string, untold: Omission[]): string[] {
  const more =
    untold.length > MOST_NAMED
      ? [`and ${untold.length - MOST_NAMED} more, which \`rootbound status\` lists`]
      : [];
  const named = [...untold.slice(0, MOST_NAMED).map(describeOmission), ...more];
  return named.length > 0 ? [`Not in the save points of ${top}: ${named.join('; ')}.`] : [];
}

/** So that saving goes on. SQLite's `.recover` may still get something out of the old file. */
function setStoreAside(root: Root): string {
  const aside = `${storeFile(root)}.damaged-${new Date().toISOString().replaceAll(':', '')}`;
  for (const suffix of ['-journal', ''])
    unlessMissing(() => renameSync(storeFile(root) + suffix, aside + suffix));
  return `The store of save points was damaged, and a new one is begun. The old one is kept as ${aside}.`;
}

export async function attemptSave(root: Root, request: SaveRequest): Promise<Attempt> {
  const top = request.checkout.path;
  const notices: string[] = [];
  try {
    const saved = await makeSavePoint(root, request).catch((error: unknown) => {
      if (!isCorrupt(error)) throw error;
      notices.push(setStoreAside(root));
      return makeSavePoint(root, request);
    });
    clearFailure(root, top);
    return { saved, notices: [...notices, ...describeUntold(top, saved?.untold ?? [])] };
  } catch (error) {
    if (error instanceof Overdue) return { isOverdue: true, notices };
    const message = `No save point could be made of ${top}: ${describeError(error)}`;
    const isNews = noteFailure(root, top, message, request.mayTell?.() ?? false);
    return { hasFailed: true, notices: isNews ? [...notices, message] : notices };
  }
}
