import { createHash } from 'node:crypto';

/**
 * The id of a session's copy in another folder. It is the same on every run, so a second carry finds its copy.
 * It keeps the original's first part, which in a version 7 UUID is the time of creation.
 */
export function derivedId(id: string, cwd: string): string {
  const hex = createHash('sha256').update(`${id}\0${cwd}`).digest('hex');
  const start =
    /^[\da-f]{8}-[\da-f]{4}-[\da-f]/.exec(id)?.[0] ?? `${hex.slice(20, 28)}-${hex.slice(28, 32)}-4`;
  return `${start}${hex.slice(0, 3)}-8${hex.slice(3, 6)}-${hex.slice(6, 18)}`;
}

/** What a session's id shares with those of the forks that imports have made of it. */
export const familyOf = (id: string): string => id.slice(-12);

/** The id of the fork that an import makes. It is the same on every run, and differs from the start. */
export function forkUuid(id: string, seed: string): string {
  const hex = createHash('sha256').update(`${id}\0${seed}`).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${familyOf(id)}`;
}
