import { renameSync } from 'node:fs';
import { LowSync, type SyncAdapter } from 'lowdb';
import * as v from 'valibot';
import { parseJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { bindLocation, type Location, storeLocation } from '../paths/location.ts';
import { writeDurable } from '../system/durable.ts';
import type { FolderIdentity } from '../system/folder-identity.ts';
import { LIMITS } from '../system/limits.ts';
import { readBytes } from '../system/read.ts';
import { describeError } from '../system/refusal.ts';
import { type Barrier, takeBarrier } from './barrier.ts';
import { type Root, statePath } from './root.ts';

/** `transcript` is bound to the root, `checkout` to the project. */
export interface RegisteredSession {
  id: string;
  agent: string;
  transcript: Location;
  checkout: Location;
}

export interface RegisteredProject extends FolderIdentity {
  path: string;
  /** The id of the project's mark. A plain folder has none, nor has a move or a copy before its carry. */
  id?: string | undefined;
  checkouts: Location[];
  sessions: RegisteredSession[];
}

export interface Registry {
  projects: RegisteredProject[];
}

const location = v.object({ path: v.string() });

export const storedProject = v.object({
  path: v.pipe(v.string(), v.startsWith('/')),
  id: v.optional(v.string()),
  device: v.string(),
  inode: v.string(),
  born: v.optional(v.string()),
  checkouts: v.array(location),
  sessions: v.array(
    v.object({ id: v.string(), agent: v.string(), transcript: location, checkout: location }),
  ),
});

type StoredProject = v.InferOutput<typeof storedProject>;

const storedRegistry = v.object({ version: v.literal(1), projects: v.array(storedProject) });

export const registryFile = (root: Root): string => statePath(root, 'registry.json');

export const bindProject = (project: StoredProject, root: Root): RegisteredProject => ({
  ...project,
  checkouts: project.checkouts.map((checkout) => bindLocation(checkout, project.path)),
  sessions: project.sessions.map((session) => ({
    ...session,
    transcript: bindLocation(session.transcript, root.path),
    checkout: bindLocation(session.checkout, project.path),
  })),
});

export const storeProject = ({
  path,
  id,
  device,
  inode,
  born,
  checkouts,
  sessions,
}: RegisteredProject): StoredProject => ({
  path,
  id,
  device,
  inode,
  born,
  checkouts: checkouts.map(storeLocation),
  sessions: sessions.map((session) => ({
    ...session,
    transcript: storeLocation(session.transcript),
    checkout: storeLocation(session.checkout),
  })),
});

export const registryText = ({ projects }: Registry): string =>
  `${JSON.stringify({ version: 1, projects: projects.map(storeProject) }, undefined, 2)}\n`;

/** `damage` says why the file could not be read. The registry then counts as empty. */
export function readRegistry(root: Root): Registry & { damage?: string } {
  const file = registryFile(root);
  const bytes = readBytes(file, LIMITS.dataFile);
  if (!bytes) return { projects: [] };
  let stored: Record<string, unknown> | undefined;
  try {
    stored = parseJsonObject(bytes.toString(), file);
    return {
      projects: parseWith(storedRegistry, stored, file).projects.map((project) => bindProject(project, root)),
    };
  } catch (error) {
    refuseNewerVersion(stored?.version, 1, file);
    return { projects: [], damage: describeError(error) };
  }
}

export interface RegistryUpdate {
  /** The barrier, if the caller holds it already. */
  barrier?: Barrier | undefined;
  /** Fills the registry that replaces a damaged one. */
  rebuild(registry: Registry): void;
}

/** Reads, changes and writes under the barrier, so that no update is lost. Returns a warning, if there is one. */
export function updateRegistry(
  root: Root,
  change: (registry: Registry) => void,
  options: RegistryUpdate,
): string | undefined {
  const file = registryFile(root);
  let warning: string | undefined;
  let written: string | undefined;
  const adapter: SyncAdapter<Registry> = {
    read() {
      const { damage, ...registry } = readRegistry(root);
      if (damage === undefined) {
        written = registryText(registry);
        return registry;
      }
      options.rebuild(registry);
      const aside = `${file}.damaged-${Date.now()}`;
      renameSync(file, aside);
      warning = `The registry was damaged (${damage}). It was set aside as ${aside} and rebuilt from the transcripts.`;
      return registry;
    },
    write(registry) {
      const text = registryText(registry);
      if (text !== written) writeDurable(file, text);
    },
  };
  const barrier = options.barrier ?? takeBarrier(root, 'writer');
  try {
    const database = new LowSync(adapter, { projects: [] });
    database.read();
    database.update(change);
    return warning;
  } finally {
    if (!options.barrier) barrier.release();
  }
}
