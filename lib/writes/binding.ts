import { basename } from 'node:path';
import * as v from 'valibot';
import { checkoutAt } from '../checkout/checkout.ts';
import { type Binding, readBindingFile } from '../store/bindings.ts';
import { replaceBindingFile } from '../store/write-binding.ts';
import type { Steps } from '../system/flush.ts';
import { absolutePath, defineWrite } from './write.ts';

const binding = v.object({
  project: absolutePath,
  worktree: v.optional(
    v.object({
      path: absolutePath,
      /** Left out for a worktree that the same carry makes, since git has not named it yet. */
      name: v.optional(v.string()),
      origin: v.picklist(['main', 'worktree']),
      heldAt: v.optional(v.string()),
      inferred: v.optional(v.boolean()),
      branch: v.optional(v.string()),
    }),
  ),
});

type Planned = v.InferOutput<typeof binding>;

const named = ({ project, worktree }: Planned): Binding => ({
  project,
  worktree: worktree && {
    ...worktree,
    name: worktree.name ?? basename(checkoutAt(worktree.path)?.gitDir ?? worktree.path),
  },
});

/** A binding that the session or the user has changed in the meantime stands. */
function* swap(file: string, old: Planned | undefined, next: Planned | undefined): Steps {
  const present = readBindingFile(file);
  const found = present.findLast(({ project }) => project === (old ?? next)?.project);
  const isExpected = old ? found !== undefined && found.worktree?.path === old.worktree?.path : !found;
  if (!isExpected) return;
  const others = present.filter(({ project }) => project !== old?.project && project !== next?.project);
  yield* replaceBindingFile(file, next ? [...others, named(next)] : others);
}

/** Replaces one of a caller's bindings, or with no `before` adds one. */
export const changeBinding = defineWrite(
  'binding',
  v.object({ file: absolutePath, before: v.optional(binding), after: binding }),
  {
    summary: ({ file }) => `update ${file}`,
    paths: ({ file }) => [file],
    reads: ({ after }) => (after.worktree ? [after.worktree.path] : []),
    apply: ({ file, before, after }) => swap(file, before, after),
    undo: ({ file, before, after }) => swap(file, after, before),
  },
);
