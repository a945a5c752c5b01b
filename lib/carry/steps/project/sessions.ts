// Chooses the sessions that the agents may take.
import type { Session } from '../../../agents/contract/sessions.ts';
import { findCheckout } from '../../../checkout/checkout.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import { type Shift, shiftOf } from '../../../paths/shift.ts';
import { allSessions, foldersOf, ownersByTranscript } from '../../../sessions/find.ts';
import { runningAs, runningSessions } from '../../../sessions/live.ts';
import { strandedSessions } from '../../../sessions/stranded.ts';
import type { RegisteredProject, Registry } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import { plural } from '../../../system/text.ts';
import type { Draft } from '../../../writes/draft.ts';
import type { CarryRequest } from '../../step.ts';
import type { Situation } from '../../detect/situation.ts';
import type { Tree } from './tree.ts';

/** Worktrees that are gone, and that only their own sessions tie to a project. It takes a scan of the whole root. */
const lostWorktrees = (root: Root): string[] =>
  strandedSessions(allSessions(root)).flatMap(({ sessions }) =>
    sessions.flatMap(({ worktree }) => worktree?.path ?? []),
  );

/** The folders whose sessions may be concerned: the shifted ones, and worktrees outside them, there or gone. */
export function foldersToScan(
  request: CarryRequest,
  { shifts, repository }: Situation,
  tree: Tree,
  registry: Registry,
): string[] {
  const commonDirs = new Set(
    tree.gitFolders.flatMap((folder) => findCheckout(tree.present(folder))?.commonDir ?? []),
  );
  const remembered = registry.projects.flatMap(({ path, checkouts }) =>
    shiftOf(shifts, path) ? checkouts : [],
  );
  return [
    ...shifts.flatMap(({ from, to }) => [from, to]),
    ...[...commonDirs].flatMap((commonDir) => listWorktrees(commonDir).map(({ path }) => path)),
    ...remembered.flatMap(({ kind, path }) => (kind === 'external' ? [path] : [])),
    ...(repository ? foldersOf(repository, registry) : []),
    ...(repository && request.kind === 'repair' ? lostWorktrees(request.root) : []),
  ];
}

export interface Choice {
  request: CarryRequest;
  registry: Registry;
  shifts: Shift[];
  /** Whether a registered project is the one that a shift takes, or takes a part of. */
  owns(entry: RegisteredProject, shift: Shift): boolean;
}

/** Files that name no folder are met by every project's carry, so those with one cause share a line. */
function noteFolderless(sessions: Session[], draft: Draft): void {
  const folderless = sessions.filter(({ cwd }) => cwd === undefined);
  for (const cause of new Set(folderless.map(({ unreadable }) => unreadable))) {
    const [first, ...others] = folderless.filter(({ unreadable }) => unreadable === cause);
    const more = others.length > 0 ? ` So it is with ${plural(others.length, 'more file')}.` : '';
    draft.note(`Left in place: ${first?.transcript}, because ${cause}.${more}`);
  }
}

export function takeableSessions(
  sessions: Session[],
  draft: Draft,
  choice: Choice,
): (Session & { cwd: string })[] {
  const { request, registry, shifts } = choice;
  const ownerOf = ownersByTranscript(registry);
  // A user is refused over a live session. A hook leaves it for another time.
  const running = request.kind === 'automatic' ? runningSessions(request.root, sessions) : [];
  noteFolderless(sessions, draft);
  return sessions.flatMap((session) => {
    const { cwd, transcript, unreadable } = session;
    const shift = cwd === undefined ? undefined : shiftOf(shifts, cwd);
    if (cwd === undefined || unreadable !== undefined) {
      if (shift) draft.note(`Left in place: ${transcript}, because ${unreadable}.`);
      return [];
    }
    if (request.kind === 'automatic' && (request.busy.includes(session.id) || runningAs(running, session)))
      return [];
    const owner = shift && ownerOf(transcript);
    if (!shift || !owner || choice.owns(owner, shift)) return [{ ...session, cwd }];
    draft.note(
      `Left in place: ${transcript}, because it is registered to another project, at ${owner.path}.`,
    );
    return [];
  });
}
