// Finds the session that `resume` was asked for, and makes whatever carry it needs to start in the right checkout.
import { mkdirSync } from 'node:fs';
import { agentNamed } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { runCarry } from '../carry/engine.ts';
import {
  backToWorktree,
  type LostWorktree,
  lostWorktreeOf,
  recipeFor,
  toBoundWorktree,
} from '../carry/steps/project/back-to-worktree.ts';
import { project } from '../carry/steps/project/index.ts';
import { checkoutAt } from '../checkout/checkout.ts';
import { findProject } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import { boundWorktree } from '../guard/binding.ts';
import { restoreSavedWorktree } from '../saves/restoring/for-resume.ts';
import { findOrigin } from '../sessions/origin.ts';
import { registerCheckout } from '../sessions/register.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isFolder } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { plural } from '../system/text.ts';
import { mendGitHooks } from './carrying.ts';
import { oneSession, type Wanted } from './choosing.ts';
import { printNotice } from './output.ts';
import { withProgress } from './progress.ts';

async function carry(root: Root, cwd: string, step = project): Promise<void> {
  const request = { root, cwd, command: ['carry', '--apply', '-C', cwd], apply: true };
  const { title, changed, notes, folders } = await withProgress((reporter) =>
    runCarry(step, { ...request, ...reporter, kind: 'implicit' }),
  );
  if (changed === 0) return;
  printNotice([`${title}: ${plural(changed, 'change')} made.`, ...notes].join('\n'));
  await mendGitHooks(root, folders);
}

/** A session's own project, which need not be the one that was asked about. */
function lostWorktree(root: Root, cwd: string, session: Session): LostWorktree | undefined {
  for (const folder of [cwd, session.worktree?.enteredFrom, session.cwd]) {
    const owner = folder === undefined ? undefined : findProject(folder);
    const lost = owner?.kind === 'repository' ? lostWorktreeOf(root, owner, session) : undefined;
    if (lost) return lost;
  }
  return undefined;
}

const isSaved = (root: Root, { path }: LostWorktree): Promise<boolean> =>
  restoreSavedWorktree(root, path, true).then(Boolean, () => false);

const exactly = ({ id, agent }: Session, cwd: string): Wanted => ({ cwd, words: [id], agentNames: [agent] });

/** A session that started in one checkout may have done its work in another. `client` is the agent that will go on. */
async function whereBound(root: Root, session: Session, client = session.agent): Promise<Session> {
  const { id, cwd } = session;
  // A client that has a worktree of its own on record goes there, wherever it is started.
  if (cwd === undefined || session.worktree) return session;
  const owner = findProject(cwd).path;
  const bound = boundWorktree(root, { sessionId: id }, owner);
  if (!bound || contains(bound.path, cwd)) return session;
  if (client !== session.agent || agentNamed(client).sessions.resumesAnywhere)
    return { ...session, cwd: bound.path };
  await carry(root, owner, toBoundWorktree(bound, session));
  return oneSession(root, exactly(session, bound.path));
}

/** The session, with the folder to start it in as its `cwd`. */
export async function sessionToResume(root: Root, wanted: Wanted, client?: string): Promise<Session> {
  await carry(root, wanted.cwd);
  let session = await oneSession(root, wanted);
  const home = session.worktree?.enteredFrom;
  if (!isFolder(session.cwd ?? '') && home !== undefined && isFolder(home)) {
    // It is another project's, from a worktree that is gone.
    await carry(root, home);
    session = await oneSession(root, exactly(session, home));
  }
  const lost = lostWorktree(root, wanted.cwd, session);
  if (lost && (!(recipeFor(root, lost) instanceof Refusal) || (await isSaved(root, lost)))) {
    const again = suggest(
      root,
      'resume',
      session.id,
      '--worktree',
      ...(client ? ['--in', client] : []),
      '-C',
      lost.repository.path,
    );
    printNotice(
      `This session ran in the worktree ${lost.path}, which was removed. To continue there${lost.branch ? `, on ${lost.branch}` : ''}:\n  ${again}`,
    );
  }
  return whereBound(root, session, client);
}

/** The same in its removed worktree. Nothing is carried before the branch is known to be free, unless the project has moved. */
export async function sessionInRemadeWorktree(root: Root, wanted: Wanted, client?: string): Promise<Session> {
  const { cwd } = wanted;
  if (findOrigin(readRegistry(root), cwd).shifts.length > 0) await carry(root, cwd);
  const session = await oneSession(root, wanted);
  const lost = lostWorktree(root, cwd, session);
  if (!lost) {
    printNotice(`No removed worktree is on record for ${session.id}.`);
    return sessionToResume(root, exactly(session, cwd), client);
  }
  const restored = await restoreSavedWorktree(root, lost.path);
  if (restored) printNotice(restored.join('\n'));
  const worktree = restored && checkoutAt(lost.path);
  await carry(
    root,
    lost.repository.path,
    worktree ? toBoundWorktree(worktree, session) : backToWorktree(lost, session),
  );
  registerCheckout(root, lost.path);
  const back = await oneSession(root, exactly(session, lost.path));
  // It may have run in a subfolder that git does not track.
  if (back.cwd !== undefined && contains(lost.path, back.cwd)) mkdirSync(back.cwd, { recursive: true });
  return back;
}
