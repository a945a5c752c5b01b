// A fork has its parent's bindings.
import { setTimeout } from 'node:timers/promises';
import { forkParents } from '../agents/fork-parents.ts';
import { withOpenFile } from '../formats/json-lines.ts';
import { type Binding, readBindings } from '../store/bindings.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { Refusal, unlessMissing } from '../system/refusal.ts';
import { endBinding, storeBinding } from './binding.ts';

type Fork = NonNullable<Binding['fork']>;

const TRIES = 20;
const PAUSE_MS = 50;

/** The client writes the transcript in the background, so a quick first call can come before it. */
async function findParent({ agent, transcript }: Fork): Promise<string | undefined> {
  for (let tries = 1; ; tries++) {
    const parent = unlessMissing(() => withOpenFile(transcript, (file) => forkParents.get(agent)?.(file)));
    if (parent !== undefined || tries === TRIES) return parent;
    await setTimeout(PAUSE_MS);
  }
}

/** The parent may be a fork that has not needed its own parent's bindings yet. */
async function bindingsOfParent(root: Root, fork: Fork, seen: string[] = []): Promise<Binding[] | undefined> {
  const sessionId = await findParent(fork);
  if (sessionId === undefined || seen.includes(sessionId)) return undefined;
  const bindings = readBindings(root, { sessionId });
  const earlier = bindings.find((binding) => binding.fork)?.fork;
  return earlier ? bindingsOfParent(root, earlier, [...seen, sessionId]) : bindings;
}

export async function inheritBindings(root: Root, caller: Caller, { project, fork }: Binding): Promise<void> {
  const found = fork && (await bindingsOfParent(root, fork));
  const inherited = found ?? [];
  for (const { worktree, ...binding } of inherited)
    await storeBinding(root, caller, {
      ...binding,
      worktree: worktree && { ...worktree, refused: undefined },
    });
  if (!inherited.some((binding) => binding.project === project)) await endBinding(root, caller, project);
  if (!found)
    throw new Refusal(
      "This session is a fork, and its transcript names no parent, so it does not have the parent's binding.",
    );
}
