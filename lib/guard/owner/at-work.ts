// Which sessions are running, and in which of a project's checkouts.
import { join } from 'node:path';
import type { Agent } from '../../agents/contract/agent.ts';
import type { LiveSession, Session } from '../../agents/contract/sessions.ts';
import { agents } from '../../agents/index.ts';
import { type Checkout, checkoutHolding } from '../../checkout/checkout.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import { listCheckouts, repositoryOf } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { confirmGuesses } from '../../sessions/client-records.ts';
import { type Binding, bindingsFolder, readBinding } from '../../store/bindings.ts';
import { type Caller, readCwd } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import { namesIn, realPath } from '../../system/files.ts';
import { isRefusal } from '../../system/refusal.ts';
import { isPlainName } from '../../system/text.ts';
import { boundCheckout, projectOf } from '../binding.ts';

interface Subagent {
  id: string;
  checkout: Checkout;
  isRunning: boolean;
}

export interface Worker {
  agent: string;
  id: string;
  title: string | undefined;
  /** Its worktree, else the checkout in which it stands. One that works from a folder above has none. */
  checkout: Checkout | undefined;
  /** The worktree to which it is bound, or in which it was started. In any other it is only looking. */
  worktree: Checkout | undefined;
  /** It came from main and changed that worktree, which may be another's. */
  isVisitor: boolean;
  /** Those that have a worktree of their own. */
  subagents: Subagent[];
  /** Its own, and those of the subagents that its agent lists. There is none before the first prompt. */
  transcripts: Session[];
}

type Client = LiveSession & { id: string };

const isNamed = (client: LiveSession): client is Client => isPlainName(client.id);

/** A binding that cannot be read is reported by its own session's hooks. */
function bindingOf(root: Root, caller: Caller, member: Checkout): Binding | undefined {
  try {
    return readBinding(root, caller, projectOf(member));
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

/**
 * No hook fires for a subagent that is stopped. But a client that makes a worktree for one keeps it locked, in
 * the name of the subagent and of its own process, for just as long as the subagent runs.
 */
function isLockedFor({ gitDir }: Checkout, agentId: string, pid: number): boolean {
  const reason = readGitFile(join(gitDir, 'locked')) ?? '';
  return reason.includes(agentId) && reason.split(/\W+/).includes(String(pid));
}

function placesOf(root: Root, member: Checkout, { id, pid, cwd }: Client, owner?: string) {
  const [standing, started] = [readCwd(root, { sessionId: id }), owner ?? cwd].map((folder) =>
    folder?.startsWith('/') ? checkoutHolding(member.commonDir, folder) : undefined,
  );
  const binding = bindingOf(root, { sessionId: id }, member);
  const bound = binding && boundCheckout(binding);
  const worktree = bound ?? (started?.kind === 'linked' ? started : undefined);
  const subagents = namesIn(bindingsFolder(root)).flatMap((name): Subagent[] => {
    const agentId = name.slice(id.length + 1);
    const its = name.startsWith(`${id}+`) && bindingOf(root, { sessionId: id, agentId }, member);
    const checkout = its && boundCheckout(its);
    return checkout ? [{ id: agentId, checkout, isRunning: isLockedFor(checkout, agentId, pid) }] : [];
  });
  const isVisitor = bound !== undefined && binding?.worktree?.inferred === true;
  return { checkout: worktree ?? standing ?? started, worktree, isVisitor, subagents };
}

/** A session that was started in a folder of several projects edits each of them from there. */
const isAbove = (member: Checkout, folder: string | undefined): folder is string =>
  folder?.startsWith('/') === true && contains(realPath(folder), member.path);

function withDescendants(id: string, listed: Session[]): Session[] {
  const ids = new Set([id]);
  for (const parent of ids) for (const child of listed) if (child.parent === parent) ids.add(child.id);
  return listed.filter((session) => ids.has(session.id));
}

function clientsOf(root: Root, member: Checkout, { sessions }: Agent, except: string | undefined) {
  const running = sessions.live?.(root, []) ?? [];
  const find = sessions.withId?.bind(sessions);
  if (running.every(({ id }) => id !== undefined && id === except))
    return { clients: [], transcriptsOf: () => [] };
  if (find) return { clients: running.filter(isNamed), transcriptsOf: (id: string) => find(root, id) };
  const folders = listCheckouts(repositoryOf(member)).map(({ path }) => path);
  const above = running
    .map(({ id, cwd }) => cwd ?? (id && readCwd(root, { sessionId: id })))
    .filter((folder) => isAbove(member, folder));
  const listed = sessions
    .list(root, [...folders, ...above])
    .filter(({ unreadable }) => unreadable === undefined);
  const users = listed.filter(({ auxiliary }) => !auxiliary);
  const found = (sessions.live?.(root, users) ?? []).filter(({ cwd }) => cwd !== undefined);
  const clients = (sessions.guessesLive ? confirmGuesses(root, found, users) : found).filter(isNamed);
  return { clients, transcriptsOf: (id: string) => withDescendants(id, listed) };
}

/**
 * The running sessions, of every agent, that work in the project of which `member` is a checkout.
 * Leaving out the session `except` spares a scan of its agent's store when it is the only one.
 */
export const sessionsAtWork = (root: Root, member: Checkout, except?: string): Worker[] =>
  agents.flatMap((agent) => {
    const { clients, transcriptsOf } = clientsOf(root, member, agent, except);
    return [...new Map(clients.map((client) => [client.id, client])).values()].flatMap((client) => {
      const { id } = client;
      const transcripts = id === except ? [] : transcriptsOf(id);
      const own = transcripts.find((session) => session.id === id && !session.auxiliary);
      const places = placesOf(root, member, client, own?.cwd);
      const isNear = places.checkout || places.subagents.length > 0 || isAbove(member, own?.cwd);
      if (id === except || !isNear) return [];
      return [{ agent: agent.name, id, title: own?.title, transcripts, ...places }];
    });
  });

/** Where a session, or one of its subagents, works or has left its work. */
export const worktreesOf = ({ worktree, subagents }: Worker): string[] =>
  [worktree, ...subagents.map(({ checkout }) => checkout)].flatMap((each) => each?.path ?? []);
