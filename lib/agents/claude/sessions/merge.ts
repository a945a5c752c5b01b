import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../../formats/json.ts';

type Entry = Record<string, unknown>;

const includes = (list: unknown[], item: unknown): boolean =>
  list.some((other) => isDeepStrictEqual(other, item));

function mergeValue(ours: unknown, theirs: unknown): unknown {
  if (Array.isArray(ours) && Array.isArray(theirs))
    return [...ours, ...theirs.filter((item) => !includes(ours, item))];
  // One level only: half of one server's definition and half of another's would be neither.
  if (isRecord(ours) && isRecord(theirs)) return { ...ours, ...theirs, ...ours };
  // The client writes `false` for every question that it has not asked yet.
  return ours === undefined || (ours === false && theirs === true) ? theirs : ours;
}

/** Adds to a project's entry what only `theirs` has. Where both have a value, ours stands. */
export const mergeEntries = (ours: Entry, theirs: Entry): Entry => ({
  ...ours,
  ...Object.fromEntries(Object.entries(theirs).map(([key, value]) => [key, mergeValue(ours[key], value)])),
});

/** Takes back what turned `before` into `merged`, and keeps whatever has changed since. */
export function unmerge(current: unknown, before: unknown, merged: unknown, depth = 0): unknown {
  if (isDeepStrictEqual(current, merged)) return before;
  if (Array.isArray(current) && Array.isArray(merged)) {
    return current.filter(
      (item) => !includes(merged, item) || (Array.isArray(before) && includes(before, item)),
    );
  }
  if (!isRecord(current) || !isRecord(merged) || depth > 1) return current;
  const kept = Object.entries(current).map(([key, value]) => [
    key,
    unmerge(value, isRecord(before) ? before[key] : undefined, merged[key], depth + 1),
  ]);
  return Object.fromEntries(kept.filter(([, value]) => value !== undefined)) as Entry;
}
