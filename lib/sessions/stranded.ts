import { basename, dirname } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { contains, repath } from '../paths/containment.ts';
import { formerHome } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { exists, isFolder } from '../system/files.ts';

export interface Stranded {
  /** A folder that is gone. */
  path: string;
  sessions: Session[];
}

/** Sessions whose folder is gone, grouped by the outermost such folder that had sessions of its own. */
export function strandedSessions(sessions: Session[]): Stranded[] {
  const gone = new Set([...new Set(sessions.flatMap(({ cwd }) => cwd ?? []))].filter((cwd) => !exists(cwd)));
  // A carry that was unsure has left an original behind, whose copy is in use.
  const housed = new Set(sessions.filter(({ cwd }) => !gone.has(cwd ?? '')).map(({ id }) => id));
  const groups = new Map<string, Session[]>();
  for (const session of sessions) {
    if (session.cwd === undefined || housed.has(session.id)) continue;
    let outermost = session.cwd.split('/.claude/worktrees/')[0] ?? session.cwd;
    if (exists(outermost)) outermost = session.cwd;
    for (let path = outermost; path !== dirname(path); path = dirname(path))
      if (gone.has(path)) outermost = path;
    const group = groups.get(outermost) ?? [];
    group.push(session);
    groups.set(outermost, group);
  }
  return [...groups].map(([path, group]) => ({ path, sessions: group }));
}

const wordsOf = (path: string): string[] =>
  basename(path)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

function likeness(old: string, folder: string): number {
  const shared = wordsOf(old).filter((word) => wordsOf(folder).includes(word)).length;
  return (
    (basename(old) === basename(folder) ? 10 : 0) + 2 * shared + (dirname(old) === dirname(folder) ? 1 : 0)
  );
}

/** The stranded folders that `folder` most probably was: by name, then by place, then the most recently used. */
export const likelyOrigins = (stranded: Stranded[], folder: string): Stranded[] =>
  stranded.toSorted((a, b) => likeness(b.path, folder) - likeness(a.path, folder)).slice(0, 3);

/** The folder that has taken a path's place, if the whole home has come from elsewhere. */
export function heirOf(root: Root, path: string): string | undefined {
  const home = formerHome(root);
  const heir = home && !contains(home.to, path) ? repath(path, home.from, home.to) : path;
  return heir !== path && isFolder(heir) ? heir : undefined;
}
