// The line with which the client binds a session to a worktree that it has entered.
import { isDeepStrictEqual } from 'node:util';
import { findCheckout } from '../../../checkout/checkout.ts';
import { type Line, type OpenFile, withOpenFile } from '../../../formats/json-lines.ts';
import { contains } from '../../../paths/containment.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import type { FromBundle, Placement } from '../../contract/relocation.ts';
import { pathField } from '../../shared/transcripts/fields.ts';
import { leavesItsFiles } from '../../shared/transcripts/session-files.ts';
import { readBinding } from './transcript.ts';

const inWorktree = (path: string): boolean =>
  path.includes('/.claude/worktrees/') || findCheckout(path)?.kind === 'linked';

const unlessEnded = (binding: Line | undefined): Line | undefined =>
  pathField(binding?.worktreePath) === undefined ? undefined : binding;

/** No line of a bundle decides where a session runs. */
function confined(binding: Line, { id, project = '/', worktree }: FromBundle): Line {
  const strays = ['originalCwd', 'preEnterOriginalCwd', 'extensionRoot'].filter(
    (key) => key in binding && !contains(project, pathField(binding[key]) ?? ''),
  );
  const folders = Object.fromEntries(strays.map((key) => [key, project]));
  return { ...binding, ...folders, worktreePath: worktree, sessionId: id };
}

/** The binding to append: null ends it, and undefined leaves it as it is. */
export function newBinding(placement: Placement, file: OpenFile): Line | null | undefined {
  const { session, cwd, shifts } = placement;
  if (placement.kind === 'import') {
    const { onto, worktree } = placement;
    const theirs = readBinding(file, 'all');
    // The other machine may have ended it only for lack of the worktree.
    const binding =
      shiftedJson(shifts, unlessEnded(theirs)) ??
      (onto && unlessEnded(withOpenFile(onto.transcript, (own) => readBinding(own, 'all'))));
    if (binding && worktree !== undefined) return confined(binding, placement);
    return (theirs ?? binding) ? null : undefined;
  }
  if (leavesItsFiles(placement)) return null;
  const mayBeBound = cwd !== session.cwd && (inWorktree(session.cwd) || inWorktree(cwd));
  const binding = unlessEnded(readBinding(file, mayBeBound ? 'all' : 'tail'));
  if (!binding) return undefined;
  const moved = shiftedJson(shifts, binding);
  const leftWithOriginal = placement.kind === 'copy' && moved.worktreePath === binding.worktreePath;
  if (leftWithOriginal || moved.worktreePath === moved.originalCwd) return null;
  return isDeepStrictEqual(moved, binding) ? undefined : moved;
}
