// A fork has its parent's bindings.
import { setTimeout } from 'node:timers/promises';
import { forkParents } from '../agents/fork-parents.ts';
import { withOpenFile } from '../formats/json-lines.ts';
import { type Binding, readBindings } from '../store/bindings.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { Refusal, unlessMissing } from '../system/refusal.ts';
import { endBinding, storeBinding } from './binding.ts';

const TRIES = 20;
const PAUSE_MS = 50;

/** The client writes the transcript in the background, so a quick first call can come before it. */
async function findParent({ agent, transcript }: NonNullable<Binding['fork']>): Promise<string | undefined> {
  for (let tries = 1; ; tries++) {
    const parent = unlessMissing(() => withOpenFile(transcript, (file) => forkParents.get(agent)?.(file)));
    if (parent !== undefined || tries === TRIES) return parent;
    await setTimeout(PAUSE_MS);
  }
}

export async function inheritBindings(root: Root, caller: Caller, { project, fork }: Binding): Promise<void> {
  const sessionId = fork && (await findParent(fork));
  const inherited = sessionId === undefined ? [] : readBindings(root, { sessionId });
  for (const { worktree, ...binding } of inherited)
    await storeBinding(root, caller, {
      ...binding,
      worktree: worktree && { ...worktree, refused: undefined },
    });
  if (!inherited.some((binding) => binding.project === project)) await endBinding(root, caller, project);
  if (sessionId === undefined)
    throw new Refusal(
      "This session is a fork, and its transcript names no parent, so it does not have the parent's binding.",
    );
}
