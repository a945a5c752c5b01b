import { renameSync } from 'node:fs';
import { LowSync, type SyncAdapter } from 'lowdb';
import { parseJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { writeDurable } from '../system/durable.ts';
import { LIMITS } from '../system/limits.ts';
import { readBytes } from '../system/read.ts';
import { describeError } from '../system/refusal.ts';
import { type Barrier, takeBarrier } from './barrier.ts';
import {
  bindProject,
  type RegisteredProject,
  type RegisteredSession,
  type Registry,
  storedRegistry,
  storeProject,
  storeSession,
} from './registry-format.ts';
import { type Root, statePath } from './root.ts';

export type { RegisteredProject, RegisteredSession, Registry };

export const registryFile = (root: Root): string => statePath(root, 'registry.json');

/** Sessions, locations and the other lists are replaced, never changed, so copies of a registry can share them. */
const copyOf = (projects: RegisteredProject[]): RegisteredProject[] =>
  projects.map((project) => ({
    ...project,
    checkouts: [...project.checkouts],
    sessions: [...project.sessions],
  }));

function isSameProject(a: RegisteredProject, b: RegisteredProject | undefined): boolean {
  const head = (project: RegisteredProject): string =>
    JSON.stringify(storeProject({ ...project, sessions: [] }));
  const isSameSession = (one: RegisteredSession, other = one): boolean =>
    one === other || JSON.stringify(storeSession(one)) === JSON.stringify(storeSession(other));
  return (
    a.sessions.length === b?.sessions.length &&
    head(a) === head(b) &&
    a.sessions.every((session, index) => isSameSession(session, b.sessions[index]))
  );
}

/** Remembers a registry as it is. The function that it returns tells whether it has changed since. */
export function watchRegistry(registry: Registry): () => boolean {
  const before = copyOf(registry.projects);
  return () =>
    registry.projects.length !== before.length ||
    !registry.projects.every((project, index) => isSameProject(project, before[index]));
}

/** One hook reads the file several times, and parses it once. */
let lastRead: { file: string; bytes: Buffer; projects: RegisteredProject[] } | undefined;

/** `damage` says why the file could not be read. The registry then counts as empty. */
export function readRegistry(root: Root): Registry & { damage?: string } {
  const file = registryFile(root);
  const bytes = readBytes(file, LIMITS.dataFile);
  if (!bytes) return { projects: [] };
  let stored: Record<string, unknown> | undefined;
  try {
    if (lastRead?.file !== file || !lastRead.bytes.equals(bytes)) {
      stored = parseJsonObject(bytes.toString(), file);
      const { projects } = parseWith(storedRegistry, stored, file);
      lastRead = { file, bytes, projects: projects.map((project) => bindProject(project, root)) };
    }
    return { projects: copyOf(lastRead.projects) };
  } catch (error) {
    refuseNewerVersion(stored?.version, 1, file);
    return { projects: [], damage: describeError(error) };
  }
}

function writeRegistry(file: string, { projects }: Registry): void {
  const bytes = Buffer.from(
    `${JSON.stringify({ version: 1, projects: projects.map(storeProject) }, undefined, 2)}\n`,
  );
  writeDurable(file, bytes);
  lastRead = { file, bytes, projects: copyOf(projects) };
}

interface RegistryUpdate {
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
  let hasChanged = (): boolean => true;
  const adapter: SyncAdapter<Registry> = {
    read() {
      const { damage, ...registry } = readRegistry(root);
      if (damage === undefined) {
        hasChanged = watchRegistry(registry);
        return registry;
      }
      options.rebuild(registry);
      const aside = `${file}.damaged-${Date.now()}`;
      renameSync(file, aside);
      warning = `The registry was damaged (${damage}). It was set aside as ${aside} and rebuilt from the transcripts.`;
      return registry;
    },
    write(registry) {
      if (hasChanged()) writeRegistry(file, registry);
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
