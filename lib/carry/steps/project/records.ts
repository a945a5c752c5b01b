// rootbound's own records of what is carried: the registry, the cwd records and the bindings.
import { join } from 'node:path';
import * as v from 'valibot';
import type { Placed } from '../../../agents/contract/relocation.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import { afterTransfer } from '../../../agents/shared/transcripts/session-files.ts';
import { checkoutAt } from '../../../checkout/checkout.ts';
import { findProject } from '../../../checkout/project.ts';
import { contains, repath } from '../../../paths/containment.ts';
import { type Location, locate, sameLocation } from '../../../paths/location.ts';
import { type Shift, shifted, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { addCheckout, addSession, rememberCheckout } from '../../../sessions/entries.ts';
import { changeRegistry } from '../../../sessions/register.ts';
import { readCwd, recordsFolder } from '../../../store/cwd-records.ts';
import { bindProject, storedProject, storeProject } from '../../../store/registry-format.ts';
import { type RegisteredProject, type Registry, registryFile } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import { isFolder, namesIn } from '../../../system/files.ts';
import type { Draft } from '../../../writes/draft.ts';
import { replace } from '../../../writes/replace.ts';
import { absolutePath, defineWrite, shiftSchema, type WriteContext } from '../../../writes/write.ts';
import { carryBindings } from './bindings.ts';

const schema = v.object({
  file: absolutePath,
  shifts: v.array(shiftSchema),
  /** The entries that this touches, as they were, and whether each one's own folder moves. */
  entries: v.array(v.object({ before: storedProject, moves: v.boolean() })),
  /** `was` is the transcript's old path, unless the original stays. */
  sessions: v.array(
    v.object({
      agent: v.string(),
      id: v.string(),
      transcript: absolutePath,
      cwd: absolutePath,
      was: v.optional(absolutePath),
      leftWorktree: v.optional(v.object({ path: absolutePath, branch: v.optional(v.string()) })),
    }),
  ),
});

type Update = v.InferOutput<typeof schema>;

type Identity = Pick<RegisteredProject, 'path' | 'id' | 'inode'>;

const isSameEntry = (a: Identity, b: Identity): boolean =>
  a.path === b.path && (a.id ?? a.inode) === (b.id ?? b.inode);

const absolute = ({ kind, path, boundTo }: Location): string =>
  kind === 'rooted' ? join(boundTo, path) : path;

function dropSessions(registry: Registry, transcripts: string[]): void {
  const dropped = new Set(transcripts);
  for (const entry of registry.projects)
    entry.sessions = entry.sessions.filter(({ transcript }) => !dropped.has(transcript.path));
}

function addFormerPaths(entry: RegisteredProject, paths: string[]): void {
  const all = [...new Set([...(entry.formerPaths ?? []), ...paths])].filter((path) => path !== entry.path);
  entry.formerPaths = all.length > 0 ? all : undefined;
}

function absorb(
  entry: RegisteredProject,
  {
    checkouts,
    sessions,
    worktrees = [],
    formerPaths = [],
  }: Pick<RegisteredProject, 'checkouts' | 'sessions' | 'worktrees' | 'formerPaths'>,
): void {
  const seen = entry.worktrees ?? [];
  const unseen = worktrees.filter(
    ({ checkout }) => !seen.some((other) => sameLocation(other.checkout, checkout)),
  );
  if (unseen.length > 0) entry.worktrees = [...seen, ...unseen];
  addFormerPaths(entry, formerPaths);
  for (const checkout of checkouts) rememberCheckout(entry, checkout);
  const known = new Set(entry.sessions.map(({ transcript }) => transcript.path));
  entry.sessions = [...entry.sessions, ...sessions.filter(({ transcript }) => !known.has(transcript.path))];
}

function applyUpdate({ shifts, entries, sessions }: Update, root: Root, registry: Registry): void {
  const moved = shifts.filter(({ mode, removed }) => mode === 'move' && !removed);
  for (const { before, moves } of entries) {
    const old = registry.projects.find((entry) => isSameEntry(entry, before));
    const path = moves ? shifted(moved, before.path) : before.path;
    if (!old || !isFolder(path)) continue;
    const relocate = (checkout: Location): Location => locate(shifted(moved, absolute(checkout)), path);
    const content = {
      checkouts: old.checkouts.map(relocate),
      sessions: old.sessions.map(({ left, ...session }) => ({
        ...session,
        checkout: relocate(session.checkout),
        left: left && { ...left, checkout: relocate(left.checkout) },
      })),
      worktrees: old.worktrees?.map((seen) => ({ ...seen, checkout: relocate(seen.checkout) })),
      formerPaths: old.formerPaths,
    };
    if (moves) registry.projects = registry.projects.filter((entry) => entry !== old);
    absorb(
      moves
        ? addCheckout(registry, path).entry
        : Object.assign(old, { checkouts: [], sessions: [], worktrees: undefined }),
      content,
    );
    // A move to another file system gives git's entries new inodes.
    for (const { checkout } of moves ? (content.worktrees ?? []) : [])
      if (checkoutAt(absolute(checkout)) && findProject(absolute(checkout)).path === path)
        addCheckout(registry, absolute(checkout));
  }
  for (const { to } of shifts) if (isFolder(to)) addCheckout(registry, to);
  for (const { from, to } of shifts.filter(({ removed }) => !removed))
    for (const entry of registry.projects.filter(({ path }) => contains(to, path)))
      addFormerPaths(entry, [repath(entry.path, to, from)]);
  // A session's old record is dropped last, since the new one takes over from it.
  for (const session of sessions) addSession(registry, root, session);
  dropSessions(
    registry,
    sessions.flatMap(({ was, transcript }) =>
      was === undefined || was === transcript ? [] : locate(was, root.path).path,
    ),
  );
}

function undoUpdate({ shifts, entries, sessions }: Update, root: Root, registry: Registry): void {
  const originals = entries.map(({ before }) => bindProject(before, root));
  const isNew = (path: string): boolean => shifts.some(({ to, removed }) => !removed && contains(to, path));
  dropSessions(registry, [
    ...sessions.map(({ transcript }) => locate(transcript, root.path).path),
    ...originals.flatMap((entry) => entry.sessions.map(({ transcript }) => transcript.path)),
  ]);
  registry.projects = registry.projects.filter((entry) => entry.sessions.length > 0 || !isNew(entry.path));
  for (const entry of registry.projects.filter(({ path }) => isNew(path)))
    entry.formerPaths &&= entry.formerPaths.filter((path) => shifted(shifts, path) !== entry.path);
  for (const original of originals) {
    const entry = registry.projects.find((other) => isSameEntry(other, original));
    if (!entry) registry.projects.push(original);
    else
      absorb(
        Object.assign(entry, { checkouts: entry.checkouts.filter((checkout) => !isNew(absolute(checkout))) }),
        original,
      );
  }
}

function edit({ root, barrier, warn }: WriteContext, change: (registry: Registry) => void): void {
  const warning = changeRegistry(root, change, barrier);
  if (warning !== undefined) warn(warning);
}

export const registryUpdate = defineWrite('registry', schema, {
  summary: ({ file }) => `update ${file}`,
  paths: ({ file }) => [file],
  // It records what all the other writes have made.
  reads: () => ['/'],
  apply: (update, context) => edit(context, (registry) => applyUpdate(update, context.root, registry)),
  undo: (update, context) => edit(context, (registry) => undoUpdate(update, context.root, registry)),
});

export interface Records {
  shifts: Shift[];
  entries: { entry: RegisteredProject; moves: boolean }[];
  placed: Placed[];
}

export function carryRecords(root: Root, draft: Draft, { shifts, entries, placed }: Records): void {
  const moved = shifts.filter(({ mode }) => mode === 'move');
  const ids = new Set(placed.map(({ id }) => id));
  for (const name of namesIn(recordsFolder(root))) {
    const [sessionId = '', agentId] = name.split('+');
    const before = ids.has(sessionId) ? readCwd(root, { sessionId, agentId }) : undefined;
    const after = before && shiftedCwd(moved, before);
    if (before && after && after !== before)
      draft.add(replace({ file: join(recordsFolder(root), name), before, after }));
  }
  carryBindings(root, draft, shifts, placed);
  const worktreeLeftBy = ({ cwd = '', branch }: Session) => {
    const shift = shiftOf(shifts, cwd);
    if (!shift?.removed) return undefined;
    const seen = entries
      .flatMap(({ entry }) => entry.worktrees ?? [])
      .find(({ checkout }) => absolute(checkout) === shift.from);
    return {
      path: shifted(
        shifts.filter(({ removed }) => !removed),
        shift.from,
      ),
      branch: branch ?? seen?.branch,
    };
  };
  draft.add(
    registryUpdate({
      file: registryFile(root),
      shifts,
      entries: entries.map(({ entry, moves }) => ({ before: storeProject(entry), moves })),
      sessions: placed
        .filter(({ session }) => !session.auxiliary)
        .map(({ kind, session, id, transcript, cwd }) => ({
          agent: session.agent,
          id,
          transcript: afterTransfer(draft, shifts, transcript),
          cwd,
          was: kind === 'copy' ? undefined : session.transcript,
          leftWorktree: worktreeLeftBy(session),
        })),
    }),
  );
}
