// What a call is about to do to the files of one checkout.
import type { FileKind } from '../scan.ts';
import type { Threat } from '../store.ts';

/** `nested` stands for the repositories that lie in the checkout and are no submodules. */
export type Reach = Exclude<FileKind, 'enclosed'> | 'nested';

export const EVERYTHING: Reach[] = ['tracked', 'untracked', 'ignored', 'nested'];

export interface Danger {
  /** A file or a folder. The empty path is the checkout's top. */
  path: string;
  threat: Threat;
  reaches: Reach[];
}

/** A path, and then each folder above it up to the top. */
export function* upwards(path: string): Generator<string> {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
  yield '';
}

/** Gives the worst that may happen to a path. With no `kind`, it may be of any. */
export function threatsOf(dangers: Danger[]): (path: string, kind?: Reach) => Threat | null {
  const byPath = new Map<string, Danger[]>();
  for (const danger of dangers) byPath.set(danger.path, [...(byPath.get(danger.path) ?? []), danger]);
  return (path, kind) => {
    if (byPath.size === 0) return null;
    const found = [...upwards(path)]
      .flatMap((folder) => byPath.get(folder) ?? [])
      .filter(({ reaches }) => kind === undefined || reaches.includes(kind));
    return (found.find(({ threat }) => threat === 'discard') ?? found[0])?.threat ?? null;
  };
}
