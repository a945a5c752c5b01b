// What `saves` lists: names, and never content.
import { relative } from 'node:path';
import type { SavedCheckout } from './checkouts.ts';
import { describeMoment } from './describe.ts';
import { findLosses } from './discarded.ts';
import { droppedAt, isHeldBy, readHistory } from './history.ts';
import { isWithin, shownPath } from './names.ts';
import type { Dropped, Moment, Store } from './store.ts';

export interface ListedPoint {
  id: string;
  time: string;
  checkout: string;
  /** The checkout's path from the project's top. */
  place: string;
  /** Whether the checkout is gone. */
  removed: boolean;
  moment: Moment;
  /** The moment in words. */
  before: string;
  /** The command, or the tool's name. */
  command: string | null;
  agent: string | null;
  session: string | null;
  commit: string | null;
  branch: string | null;
  files: string[];
  /** Those of `files` whose content is now nowhere else. */
  discarded: string[];
  dropped: Dropped[];
}

/** The save points of one checkout. With `inner`, the newest of each saved state of that file or folder. */
export async function listPoints(store: Store, saved: SavedCheckout, inner = ''): Promise<ListedPoint[]> {
  const history = readHistory(store, saved);
  const files = history.files.filter(({ path }) => isWithin(inner, path));
  const losses = await findLosses(store, history, ({ path }) => isWithin(inner, path));
  const place = relative(saved.repository?.path ?? saved.rows[0]?.project ?? saved.path, saved.path) || '.';
  const namesOf = (some: typeof files): string[] =>
    [...new Set(some.map(({ path }) => shownPath(path)))].sort();
  return history.points.flatMap((point, index) => {
    const held = files.filter((file) => isHeldBy(point, file));
    const isWorthListing =
      inner === ''
        ? held.length > 0 || point.dropped !== null || (index === 0 && !saved.checkout)
        : held.some(({ last }) => last === point);
    if (!isWorthListing) return [];
    return {
      id: String(point.id),
      time: new Date(point.time).toISOString(),
      checkout: saved.path,
      place,
      removed: !saved.checkout,
      moment: point.moment,
      before: describeMoment(point),
      command: point.detail,
      agent: point.agent,
      session: point.session,
      commit: point.head,
      branch: point.branch,
      files: namesOf(held),
      discarded: namesOf(held.filter((file) => losses.get(file) === 'discarded')),
      dropped: droppedAt(point),
    };
  });
}
