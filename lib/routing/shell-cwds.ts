import { LRUCache } from 'lru-cache';

/** Each session's last shell cwd, under any key that tells sessions apart. */
export interface ShellCwds {
  get(session: string): string | undefined;
  set(session: string, cwd: string): unknown;
}

/** Keeps the 256 sessions last seen, each until it has been idle for 24 hours. */
export const createShellCwds = (): ShellCwds =>
  new LRUCache<string, string>({ max: 256, ttl: 24 * 3_600_000, ttlResolution: 0, updateAgeOnGet: true });
