// The registry's records, as they are stored and as they are used.
import * as v from 'valibot';
import { bindLocation, type Location, type StoredLocation, storeLocation } from '../paths/location.ts';
import { contains } from '../paths/containment.ts';
import type { Shift } from '../paths/shift.ts';
import type { FolderIdentity } from '../system/folder-identity.ts';
import type { Root } from './root.ts';

/** `transcript` is bound to the root, `checkout` to the project. */
export interface RegisteredSession {
  id: string;
  agent: string;
  transcript: Location;
  checkout: Location;
  /** The removed worktree from which it came home, and the branch that it had there. */
  left?: { checkout: Location; branch?: string | undefined } | undefined;
}

/** A linked worktree as it was last seen at a path. `git worktree move` keeps its entry in the git folder. */
interface SeenWorktree extends FolderIdentity {
  checkout: Location;
  /** The name of that entry, whose identity this is. */
  name: string;
  branch?: string | undefined;
}

export interface RegisteredProject extends FolderIdentity {
  path: string;
  /** The id of the project's mark. A plain folder has none, nor has a move or a copy before its carry. */
  id?: string | undefined;
  checkouts: Location[];
  sessions: RegisteredSession[];
  worktrees?: SeenWorktree[] | undefined;
  /** The paths from which it was carried, oldest first. */
  formerPaths?: string[] | undefined;
}

export interface Registry {
  projects: RegisteredProject[];
}

const location = v.object({ path: v.string() });

const absolute = v.pipe(v.string(), v.startsWith('/'));

const identity = { device: v.string(), inode: v.string(), born: v.optional(v.string()) };

const onBranch = { checkout: location, branch: v.optional(v.string()) };

export const storedProject = v.object({
  path: absolute,
  id: v.optional(v.string()),
  ...identity,
  checkouts: v.array(location),
  sessions: v.array(
    v.object({
      id: v.string(),
      agent: v.string(),
      transcript: location,
      checkout: location,
      left: v.optional(v.object(onBranch)),
    }),
  ),
  worktrees: v.optional(v.array(v.object({ ...onBranch, name: v.string(), ...identity }))),
  formerPaths: v.optional(v.array(absolute)),
});

type StoredProject = v.InferOutput<typeof storedProject>;

type StoredSession = StoredProject['sessions'][number];

/** A root can have tens of thousands of sessions, and a schema is too slow to check them at each session start. */
function isStoredSession(value: unknown): boolean {
  const { id, agent, transcript, checkout } = (value ?? {}) as Partial<StoredSession>;
  return (
    typeof id === 'string' &&
    typeof agent === 'string' &&
    typeof transcript?.path === 'string' &&
    typeof checkout?.path === 'string'
  );
}

export const storedRegistry = v.object({
  version: v.literal(1),
  projects: v.array(
    v.object({
      ...storedProject.entries,
      sessions: v.custom<StoredSession[]>((value) => Array.isArray(value) && value.every(isStoredSession)),
    }),
  ),
});

const storeCheckout = <T extends { checkout: Location }>(record: T) => ({
  ...record,
  checkout: storeLocation(record.checkout),
});

const bindCheckout = <T extends { checkout: StoredLocation }>(record: T, project: string) => ({
  ...record,
  checkout: bindLocation(record.checkout, project),
});

export const storeSession = ({
  id,
  agent,
  transcript,
  checkout,
  left,
}: RegisteredSession): StoredSession => ({
  id,
  agent,
  transcript: storeLocation(transcript),
  checkout: storeLocation(checkout),
  left: left && storeCheckout(left),
});

export const bindProject = (project: StoredProject, root: Root): RegisteredProject => ({
  ...project,
  checkouts: project.checkouts.map((checkout) => bindLocation(checkout, project.path)),
  sessions: project.sessions.map(({ id, agent, transcript, checkout, left }) => ({
    id,
    agent,
    transcript: bindLocation(transcript, root.path),
    checkout: bindLocation(checkout, project.path),
    ...(left && { left: bindCheckout(left, project.path) }),
  })),
  worktrees: project.worktrees?.map((seen) => bindCheckout(seen, project.path)),
});

export const storeProject = ({
  path,
  id,
  device,
  inode,
  born,
  checkouts,
  sessions,
  worktrees,
  formerPaths,
}: RegisteredProject): StoredProject => ({
  path,
  id,
  device,
  inode,
  born,
  checkouts: checkouts.map(storeLocation),
  sessions: sessions.map(storeSession),
  worktrees: worktrees?.map(storeCheckout),
  formerPaths,
});

/** The paths that the projects around a folder had before they were carried. */
export const formerShifts = (registry: Registry, folder: string): Shift[] =>
  registry.projects.flatMap(({ path: to, formerPaths = [] }) =>
    contains(to, folder)
      ? formerPaths.map((from): Shift => ({ from, to, mode: 'move', trusted: false }))
      : [],
  );
