// Changes to the registry in memory. Nothing here locks or writes it.
import { basename } from 'node:path';
import { agents } from '../agents/index.ts';
import { type Checkout, checkoutHolding } from '../checkout/checkout.ts';
import { projectStanding } from '../checkout/project-mark.ts';
import { branchOf, findProject, type Project } from '../checkout/project.ts';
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
  /** The removed worktree from which it has just come home. */
  leftWorktree?: { path: string; branch?: string | undefined } | undefined;
}

function liveMarkId(project: Project): string | undefined {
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

function rememberWorktree(entry: RegisteredProject, checkout: Location, worktree: Checkout): void {
  const { gitDir } = worktree;
  const seen = { checkout, branch: branchOf(worktree), name: basename(gitDir), ...folderIdentity(gitDir) };
  const known = entry.worktrees ?? [];
  const index = known.findIndex((other) => sameLocation(other.checkout, checkout));
  entry.worktrees = index === -1 ? [...known, seen] : known.with(index, seen);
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
  const top = project.kind === 'repository' ? checkoutHolding(project.commonDir, folder) : undefined;
  const checkout = locate(top?.path ?? project.path, project.path);
  rememberCheckout(entry, checkout);
  if (top?.kind === 'linked') rememberWorktree(entry, checkout, top);
  return { entry, checkout };
}

/** A session whose folder is gone stays as it was registered: that record is how a carry finds it. */
export function addSession(
  registry: Registry,
  root: Root,
  { agent, id, transcript: path, cwd, leftWorktree }: SessionPlace,
): void {
  if (!isFolder(cwd)) return;
  const { entry, checkout } = addCheckout(registry, cwd);
  // The registry knows a session by its file, so of one in a database it keeps only the checkout.
  if (agents.find(({ name }) => name === agent)?.sessions.databases) return;
  const transcript = locate(path, root.path);
  for (const other of registry.projects.filter((project) => project !== entry)) {
    other.sessions = other.sessions.filter(
      (session) => session.id !== id || !sameLocation(session.transcript, transcript),
    );
  }
  const index = entry.sessions.findIndex((session) => session.id === id && session.agent === agent);
  const left = leftWorktree
    ? { ...leftWorktree, checkout: locate(leftWorktree.path, entry.path) }
    : entry.sessions[index]?.left;
  const isAway = left && !sameLocation(left.checkout, checkout);
  const session = {
    id,
    agent,
    transcript,
    checkout,
    ...(isAway && { left: { checkout: left.checkout, branch: left.branch } }),
  };
  entry.sessions[index === -1 ? entry.sessions.length : index] = session;
}
