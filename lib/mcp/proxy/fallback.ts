// Some servers run only once at a time, because they bind a port or hold a lock. Where a checkout cannot have its
// own, the workspace's answers, as it would without the proxy.
import { Refusal } from '../../system/refusal.ts';
import { briefly, type Child, ServerEnded } from './child.ts';
import type { ServerCommand } from './launch.ts';
import { failureOf, fieldsOf, listOf, type Message, resultOf } from './messages.ts';
import { type PendingRequest, sendTo } from './pending-request.ts';
import { NotStarted, type Pool } from './pool.ts';
import { withRootsFor } from './roots.ts';

/**
 * A browser or a database is often opened by the first call that needs it. These are the words of Playwright, Puppeteer,
 * DuckDB, LevelDB and Qdrant. A port is not among them: a tool that runs the user's program may well report one.
 */
const LOCK_IS_HELD =
  /browser is already (in use|running)|could not set lock on file|\/LOCK: (already held|resource temporarily unavailable)|already accessed by another instance/i;
const PORT_IS_TAKEN = /EADDRINUSE|address already in use/i;
/** An answer that opens so is the server's own exception. */
const CANNOT_LISTEN = /^(Error: )?listen EADDRINUSE/;
/** Further on, such words are more likely quoted from something else. */
const OPENING_LENGTH = 300;

export interface Delivery {
  checkout: string;
  pending: PendingRequest;
  /** Why the workspace's server must not get this request in place of the checkout's. */
  objection?: () => string | undefined;
  /** A write is never sent again after its server has ended. */
  isWrite?: boolean;
}

export interface Answered {
  child: Child;
  answer: Message;
  /** Set if the workspace's server has stood in: what the caller must be told. */
  notice?: string;
}

function heldLockIn(answer: Message): string | undefined {
  const { isError, content } = resultOf(answer);
  const text = isError ? fieldsOf(listOf(content)[0]).text : fieldsOf(answer.body.error).message;
  const lines = typeof text === 'string' ? text.slice(0, OPENING_LENGTH).split('\n') : [];
  return lines.find((line, index) => LOCK_IS_HELD.test(line) || (index === 0 && CANNOT_LISTEN.test(line)));
}

export class Fallback {
  readonly #pool: Pool;
  readonly #server: ServerCommand;
  readonly #workspace: string;
  readonly #haveAnswered = new WeakSet<Child>();
  /** Set once two copies have been seen to get in each other's way. From then on there is only the workspace's. */
  #conflict: string | undefined;

  constructor(pool: Pool, server: ServerCommand, workspace: string) {
    this.#pool = pool;
    this.#server = server;
    this.#workspace = workspace;
  }

  /** `work` starts when a server is ready, and keeps that server until it ends. It calls `send` once. */
  async deliver<T>(delivery: Delivery, work: (send: () => Promise<Answered>) => Promise<T>): Promise<T> {
    const { checkout, pending } = delivery;
    const { signal } = pending.cancellation;
    let cause = checkout === this.#workspace ? undefined : this.#conflict;
    try {
      if (cause === undefined)
        return await this.#pool.use(
          checkout,
          (child) => work(() => this.#sendToOwn(child, delivery)),
          signal,
        );
    } catch (error) {
      if (!(error instanceof NotStarted)) throw error;
      cause = error.message;
    }
    const refusal = this.#refusal(delivery, cause);
    if (refusal !== undefined) throw new Refusal(refusal);
    return this.#pool.use(
      this.#workspace,
      (child) => work(() => this.#standIn(child, delivery, cause)),
      signal,
    );
  }

  #refusal({ checkout, objection }: Delivery, cause: string): string | undefined {
    const reason = checkout === this.#workspace ? undefined : objection?.();
    return reason && `${reason}\n${checkout} has no server of its own: ${cause}`;
  }

  #send(child: Child, pending: PendingRequest): Promise<Message> {
    pending.request = withRootsFor(pending.request, child.checkout, this.#server);
    return sendTo(child, pending);
  }

  async #standIn(child: Child, { checkout, pending }: Delivery, cause: string): Promise<Answered> {
    const answer = await this.#send(child, pending);
    if (checkout === this.#workspace) return { child, answer };
    const notice =
      `rootbound: this answer is from the server in ${this.#workspace}, and any file that it reads or writes by itself is that checkout's. ` +
      `${checkout} has no server of its own: ${cause}`;
    return { child, answer, notice };
  }

  async #sendToOwn(child: Child, delivery: Delivery): Promise<Answered> {
    const hasRival = child.checkout !== this.#workspace || this.#pool.hasOthers();
    let conflict;
    try {
      const answer = await this.#send(child, delivery.pending);
      this.#haveAnswered.add(child);
      conflict = this.#pool.hasOthers() ? heldLockIn(answer) : undefined;
      if (conflict === undefined) return { child, answer };
    } catch (error) {
      const isLateStart = error instanceof ServerEnded && hasRival && !this.#haveAnswered.has(child);
      if (!isLateStart || ![PORT_IS_TAKEN, LOCK_IS_HELD].some((words) => words.test(error.message)))
        throw error;
      conflict = this.#conflict = briefly(error);
      if (delivery.isWrite) {
        await this.#pool.stopOthers();
        throw error;
      }
    }
    return this.#sendAfterConflict(child, delivery, conflict);
  }

  /** The copy that holds the lock may be a worktree's, so all of those are stopped. */
  async #sendAfterConflict(child: Child, delivery: Delivery, conflict: string): Promise<Answered> {
    this.#conflict = conflict;
    await this.#pool.stopOthers();
    const refusal = this.#refusal(delivery, conflict);
    if (refusal !== undefined) return { child, answer: failureOf(delivery.pending.request, refusal) };
    const answered = await this.#pool.use(this.#workspace, (home) => this.#standIn(home, delivery, conflict));
    // Then some other program holds it.
    if (heldLockIn(answered.answer) !== undefined) this.#conflict = undefined;
    return answered;
  }
}
