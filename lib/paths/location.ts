import { isAbsolute, join, relative } from 'node:path';
import { realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { contains } from './containment.ts';

/** A location as it is stored: a relative path is rooted, an absolute one is external. */
export interface StoredLocation {
  readonly path: string;
}

/** A location bound to the root that read it. Only a bound location can be resolved. */
export interface Location extends StoredLocation {
  readonly kind: 'rooted' | 'external';
  readonly boundTo: string;
}

const NOT_ROOTED = /^$|^\/|\0|(?:^|\/)\.\.(?:\/|$)/;

/** Classifies an absolute path against a root, by real paths. */
export function locate(path: string, root: string): Location {
  if (!isAbsolute(path)) throw new Refusal(`Cannot classify ${path}: it is not an absolute path.`);
  const [real, boundTo] = [realPath(path), realPath(root)];
  return contains(boundTo, real)
    ? { kind: 'rooted', path: relative(boundTo, real) || '.', boundTo }
    : { kind: 'external', path: real, boundTo };
}

/** Binds a stored location to the root that read it. */
export function bindLocation({ path }: StoredLocation, root: string): Location {
  if (isAbsolute(path)) return { kind: 'external', path, boundTo: root };
  refuseUnrooted(path);
  return { kind: 'rooted', path, boundTo: root };
}

export const storeLocation = ({ path }: Location): StoredLocation => ({ path });

/** A location's identity is its path: the root it is bound to plays no part. */
export const sameLocation = (a: StoredLocation, b: StoredLocation): boolean => a.path === b.path;

/** The absolute path of a bound location. */
export function resolveLocation(location: Location): string {
  const { kind, path, boundTo } = location;
  if (typeof boundTo !== 'string') throw new Refusal(`The location ${path} is not bound to a root.`);
  if (kind === 'external') return path;
  refuseUnrooted(path);
  const root = realPath(boundTo);
  const resolved = realPath(join(root, path));
  if (!contains(root, resolved)) {
    throw new Refusal(`The rooted location ${path} leaves ${root} through a symlink, to ${resolved}.`);
  }
  return resolved;
}

function refuseUnrooted(path: string): void {
  if (NOT_ROOTED.test(path)) {
    throw new Refusal(
      `${JSON.stringify(path)} cannot be a rooted location: it must be relative, without "..".`,
    );
  }
}
