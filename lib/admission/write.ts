import type { Objection } from '../agents/events.ts';
import { guardEdit } from '../routing/edit-guard.ts';
import type { Root } from '../store/root.ts';

/**
 * Objects when a caller in a linked worktree is about to write into another checkout of the same project.
 * `cwd` and `paths` are absolute. Undefined lets the write pass. Every entrance asks here.
 */
export const judgeWrite = (
  root: Root,
  cwd: string,
  paths: readonly string[],
): Promise<Objection | undefined> => guardEdit(root, cwd, paths);
