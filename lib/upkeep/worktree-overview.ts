// What `rootbound worktrees` shows of each checkout.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { type Checkout, checkoutHolding } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { listWorktrees } from '../checkout/pointers.ts';
import { branchOf, listCheckouts, type Repository } from '../checkout/project.ts';
import { borrowedInProject } from '../guard/borrowed/find.ts';
import { sessionsAtWork, type Worker, worktreesOf } from '../guard/owner/at-work.ts';
import { landedAmong } from '../guard/owner/merged.ts';
import { stashEntries, type StashEntry } from '../guard/owner/stash-entries.ts';
import { type UncommittedFile, uncommittedFiles, uncommittedInEach } from '../guard/owner/uncommitted.ts';
import { contains } from '../paths/containment.ts';
import { projectSessions } from '../sessions/find.ts';
import type { Root } from '../store/root.ts';
import { exists, realPath } from '../system/files.ts';
import { describeError, unlessMissing } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';

interface SessionRow {
  id: string;
  agent: string;
  title: string | null;
  live: boolean;
}

export interface CheckoutRow {
  path: string;
  main: boolean;
  /** Its folder is gone, and git still lists it. */
  missing: boolean;
  branch: string | null;
  /** The running ones or, if there is none, the last. */
  sessions: SessionRow[];
  uncommitted: number;
  /** Nothing is uncommitted, and the main checkout has its commits or their content. */
  merged: boolean;
  /** Removing it would take no other checkout, lose nothing that git does not ignore, and disturb no session or lock. */
  removable: boolean;
  stashes: Pick<StashEntry, 'name' | 'commit' | 'message'>[];
  lastActivity: string | null;
  warnings: { message: string; next: string }[];
}

/** More would only wait for each other, and each holds an index in memory. */
const GIT_AT_ONCE = 4;
const MOST_FILES_DATED = 200;

const modifiedMs = (path: string): number =>
  unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }))?.mtimeMs ?? 0;

interface State {
  files: string[];
  fault?: string;
}

const stateWith = (files: UncommittedFile[] = []): State => ({ files: files.map(({ path }) => path) });

async function statesOf(root: Root, checkouts: Checkout[]): Promise<Map<Checkout, State>> {
  const states = new Map<Checkout, State>();
  async function work(batch: Checkout[]): Promise<void> {
    // One that git cannot read stops its batch. Each is then asked alone, so that the fault has a name.
    const lists = await uncommittedInEach(root, batch).catch(() => undefined);
    const alone = (checkout: Checkout): Promise<State> =>
      uncommittedFiles(root, checkout).then(stateWith, (error: unknown) => ({
        files: [],
        fault: describeError(error),
      }));
    for (const [index, checkout] of batch.entries())
      states.set(checkout, lists ? stateWith(lists[index]) : await alone(checkout));
  }
  const batches = Array.from({ length: Math.min(GIT_AT_ONCE, checkouts.length) }, (_, turn) =>
    checkouts.filter((_each, index) => index % GIT_AT_ONCE === turn),
  );
  await Promise.all(batches.map(work));
  return states;
}

/** The commit and the branch of each checkout, by its path. One that has no commit yet is left out. */
async function headsOf(
  root: Root,
  { path }: Repository,
): Promise<Map<string, { commit: string; branch?: string | undefined }>> {
  const listed = await gitTextAsync(placeAt(root, path), ['worktree', 'list', '--porcelain']);
  const entries = listed.matchAll(/^worktree (.*)\nHEAD (?!0+$)(\w+)(?:\nbranch refs\/heads\/(.*))?$/gm);
  return new Map(
    [...entries].map(([, top = '', commit = '', branch]) => [realPath(top), { commit, branch }]),
  );
}

/** The newest session of each checkout, by its path. */
function lastSessions(root: Root, project: Repository): Map<string, Session> {
  const byFolder = new Map(
    projectSessions(root, project)
      .reverse()
      .map((session) => [session.cwd, session]),
  );
  const oldestFirst = [...byFolder.values()].sort((a, b) => a.modifiedMs - b.modifiedMs);
  return new Map(
    oldestFirst.map((session) => {
      const holder =
        session.cwd !== undefined && exists(session.cwd) && checkoutHolding(project.commonDir, session.cwd);
      return [holder ? holder.path : (session.cwd ?? ''), session];
    }),
  );
}

const sessionRow = ({ id, agent, title }: Worker | Session, live: boolean): SessionRow => ({
  id,
  agent,
  title: title ?? null,
  live,
});

/** The main checkout comes first. `current` is the one whose shell asks, if any. */
export async function describeCheckouts(
  root: Root,
  project: Repository,
  current?: string,
): Promise<CheckoutRow[]> {
  const checkouts = listCheckouts(project);
  const [member] = checkouts;
  const listing = headsOf(root, project);
  const [states, heads, landed, stash] = await Promise.all([
    statesOf(root, checkouts),
    listing,
    listing.then((all) =>
      landedAmong(
        root,
        project.path,
        [...all.values()].map(({ commit }) => commit),
      ),
    ),
    member ? stashEntries(root, member) : [],
  ]);
  const workers = member ? sessionsAtWork(root, member) : [];
  const [last, borrowed] = [lastSessions(root, project), borrowedInProject(root, checkouts, current)];
  const worktrees = listWorktrees(project.commonDir);
  const locked = new Set(worktrees.filter((each) => each.locked).map(({ path }) => path));
  const gone = worktrees.filter(({ path }) => !checkouts.some((each) => each.path === path));

  // In a bare layout a linked worktree has the branch that the others land on.
  const trunk = branchOf({ ...project, kind: 'bare', gitDir: project.commonDir });

  function rowOf({ path, gitDir }: Pick<Checkout, 'path' | 'gitDir'>, checkout?: Checkout): CheckoutRow {
    const { files = [], fault } = (checkout && states.get(checkout)) ?? {};
    const running = workers.filter(
      (each) => each.checkout?.path === path || worktreesOf(each).includes(path),
    );
    const ended = last.get(path);
    const branch = (checkout ? branchOf(checkout) : heads.get(path)?.branch) ?? null;
    const stashes = stash.filter(({ origins }) => origins.some((origin) => origin.path === path));
    const merged = files.length === 0 && fault === undefined && landed.has(heads.get(path)?.commit ?? '');
    const isLive = (session: Session): boolean => workers.some(({ id }) => id === session.id);
    const activeMs = Math.max(
      ...[join(gitDir, 'HEAD'), join(gitDir, 'logs/HEAD'), ...files.slice(0, MOST_FILES_DATED)].map(
        modifiedMs,
      ),
      ...[ended ?? [], ...running.map(({ transcripts }) => transcripts)]
        .flat()
        .map((each) => each.modifiedMs),
    );
    const gitThere = (folder: string, ...words: string[]): string =>
      shellCommand(['git', '-C', folder, ...words]);
    return {
      path,
      main: checkout?.kind === 'main',
      missing: !checkout,
      branch,
      sessions:
        running.length > 0
          ? running.map((each) => sessionRow(each, true))
          : ended && !isLive(ended)
            ? [sessionRow(ended, false)]
            : [],
      uncommitted: files.length,
      merged,
      removable:
        checkout?.kind === 'linked' &&
        branch !== trunk &&
        !locked.has(path) &&
        !checkouts.some((each) => each !== checkout && contains(path, each.path)) &&
        merged &&
        running.length === 0 &&
        stashes.length === 0,
      stashes: stashes.map(({ name, commit, message }) => ({ name, commit, message })),
      lastActivity: activeMs > 0 ? new Date(activeMs).toISOString() : null,
      warnings: [
        ...(fault === undefined ? [] : [{ message: fault, next: gitThere(path, 'status') }]),
        ...(checkout
          ? []
          : [
              {
                message: `git lists ${path}, but it is not there.`,
                next: gitThere(project.path, 'worktree', 'list', '--verbose'),
              },
            ]),
        ...(borrowed.get(path) ?? []).map(({ message, next }) => ({ message, next })),
      ],
    };
  }
  return [...checkouts.map((checkout) => rowOf(checkout, checkout)), ...gone.map((listed) => rowOf(listed))];
}
