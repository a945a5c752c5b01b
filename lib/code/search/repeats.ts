import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';

interface PastSearch {
  query: string;
  digest: string;
  time: number;
}

const REMEMBERED = 3;
const WINDOW_MS = 3 * 60_000;
const LEAST_OVERLAP = 0.35;
const MOST_ASKERS = 1024;

/** `parseConfig`, `parse_config` and `parse config` have the same words. */
const wordsOf = (query: string): Set<string> =>
  new Set(
    query
      .replace(/\\[a-z]|(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [query],
  );

function jaccard(a: Set<string>, b: Set<string>): number {
  const union = new Set([...a, ...b]).size;
  return (a.size + b.size - union) / union;
}

/** The last few searches of each asker: one session or subagent, in one checkout. */
export class Repeats {
  private readonly recent = new LRUCache<string, PastSearch[]>({ max: MOST_ASKERS });

  /** Notes a search, and gives the earlier query that it nearly repeats with the same `hits`, if there is one. */
  note(asker: string, query: string, hits: string, time: number = Date.now()): string | undefined {
    const digest = createHash('sha1').update(hits).digest('hex');
    const past = this.recent.get(asker) ?? [];
    this.recent.set(asker, [{ query, digest, time }, ...past].slice(0, REMEMBERED));
    const words = wordsOf(query);
    return past.find(
      (search) =>
        search.digest === digest &&
        time - search.time <= WINDOW_MS &&
        jaccard(words, wordsOf(search.query)) >= LEAST_OVERLAP,
    )?.query;
  }
}
