// Changes to the registry in memory. Nothing here locks or writes it.
import { checkoutHolding } from '../checkout/checkout.ts';
import { projectStanding } from '../checkout/project-mark.ts';
import { findProject, type Project } from '../checkout/project.ts';
import { type Location, locate, sameLocation } from '../paths/location.ts';
import { folderIdentity, isSameFolder } from '../system/folder-identity.ts';
import type { RegisteredProject, Registry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';

export interface SessionPlace {
  agent: string;
  id: string;
  transcript: string;
  cwd: string;
}

export function liveMarkId(project: Project): string | undefined {
  const standing = projectStanding(project);
  return standing.kind === 'live' ? standing.mark.id : undefined;
}

/** One path can have several entries: a project that has moved away, and the one that came after it. */
export function findEntry(
  registry: Registry,
  project: Project,
  id = liveMarkId(project),
): RegisteredProject | undefined {
  const here = registry.projects.filter(({ path }) => path === project.path);
  return (
    here.find((entry) => id !== undefined && entry.id === id) ??
    here.find((entry) => isSameFolder(entry, project.path))
  );
}

export function rememberCheckout(entry: RegisteredProject, checkout: Location): void {
  if (!entry.checkouts.some((other) => sameLocation(other, checkout))) entry.checkouts.push(checkout);
}

export function addCheckout(
  registry: Registry,
  folder: string,
): { entry: RegisteredProject; checkout: Location } {
  const project = findProject(folder);
  const id = liveMarkId(project);
  const known = findEntry(registry, project, id);
  const current = { path: project.path, id: id ?? known?.id, ...folderIdentity(project.path) };
  const entry = Object.assign(
    known ?? { ...current, checkouts: [], sessions: [] },
    current,
  ) as RegisteredProject;
  if (!known) registry.projects.push(entry);
  const top = project.kind === 'repository' ? checkoutHolding(project.commonDir, folder)?.path : undefined;
  const checkout = locate(top ?? project.path, project.path);
  rememberCheckout(entry, checkout);
  return { entry, checkout };
}

/** A session whose folder is gone stays as it was registered: that record is how a carry finds it. */
export function addSession(
  registry: Registry,
  root: Root,
  { agent, id, transcript: path, cwd }: SessionPlace,
): void {
  if (!isFolder(cwd)) return;
  const { entry, checkout } = addCheckout(registry, cwd);
  const transcript = locate(path, root.path);
  for (const other of registry.projects.filter((project) => project !== entry)) {
    other.sessions = other.sessions.filter(
      (session) => session.id !== id || !sameLocation(session.transcript, transcript),
    );
  }
  const index = entry.sessions.findIndex((session) => session.id === id && session.agent === agent);
  entry.sessions[index === -1 ? entry.sessions.length : index] = { id, agent, transcript, checkout };
}
