import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { exists } from '../../system/files.ts';
import { type FolderIdentity, folderIdentity, isSameFolder } from '../../system/folder-identity.ts';
import { Refusal, unlessMissing } from '../../system/refusal.ts';
import { briefly, type Child } from './child.ts';

interface PoolOptions {
  /** Its child is never stopped for being idle, and is not counted. */
  workspace: string;
  maxChildren: number;
  idleMs: number;
  start(checkout: string): Promise<Child>;
  /** Brings a new child up to the state that the client believes it is in. */
  prepare(child: Child): Promise<void>;
  /** Whether the client expects to hear from a checkout that has no call at work. */
  isWatched(checkout: string): boolean;
}

interface Entry {
  checkout: string;
  /** Undefined if the folder was gone when its child was started. */
  folder: FolderIdentity | undefined;
  started: Promise<Child>;
  ready: Promise<Child>;
  /** Rejects when calls have waited long enough for `ready`. */
  overdue: Promise<never>;
  calls: number;
  lastUsed: number;
}

const SWEEP_MS = 2000;
/** A server that waits for a lock never starts. Clients commonly give a call a minute. */
const START_WAIT_MS = 20_000;
/** A start that has failed twice is tried again after so many times the time that it took. */
const RETRY_FACTOR = 10;

/** The child of a checkout other than the workspace could not be started, so no call has reached it. */
export class NotStarted extends Error {}

const isInSameFolder = ({ checkout, folder }: Entry): boolean =>
  folder !== undefined && isSameFolder(folder, checkout);

/** A worktree made anew at the same path counts as removed, since the child still stands in the old folder. */
const isRemoved = (entry: Entry): boolean => !isInSameFolder(entry) || !exists(join(entry.checkout, '.git'));

/** One child for each checkout, started on first use. */
export class Pool {
  readonly #options: PoolOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #failures = new Map<string, { error: NotStarted; retryAt: number }>();
  readonly #stopping = new Set<Promise<void>>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #sweeper: NodeJS.Timeout;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#sweeper = setInterval(() => this.#sweep(), Math.min(options.idleMs, SWEEP_MS)).unref();
  }

  /** Works with a checkout's child. Once `signal` is aborted, the work no longer keeps that child alive. */
  async use<T>(checkout: string, work: (child: Child) => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    const failure = this.#failures.get(checkout);
    if (failure && Date.now() < failure.retryAt) throw failure.error;
    let entry;
    while (!(entry = this.#entryFor(checkout))) await once(this.#events, 'room', { signal });
    const used = entry;
    let isHeld = true;
    const release = (): void => {
      if (isHeld) used.calls--;
      isHeld = false;
      used.lastUsed = Date.now();
      this.#events.emit('room');
    };
    used.calls++;
    signal?.addEventListener('abort', release);
    try {
      signal?.throwIfAborted();
      const child = await (checkout === this.#options.workspace
        ? used.ready
        : Promise.race([used.ready, used.overdue]));
      signal?.throwIfAborted();
      return await work(child);
    } finally {
      release();
    }
  }

  /** Does something with each child that runs, other than the workspace's, once that child is ready. */
  forEachOther(work: (child: Child) => unknown): void {
    for (const { ready } of this.#others()) ready.then(work).catch(() => {});
  }

  hasOthers(): boolean {
    return this.#others().length > 0;
  }

  /** Resolves when only the workspace's child is left. */
  async stopOthers(): Promise<void> {
    for (const entry of this.#others()) this.#retire(entry);
    await Promise.all(this.#stopping);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    for (const entry of this.#entries.values()) this.#retire(entry);
    await Promise.all(this.#stopping);
  }

  #others(): Entry[] {
    return [...this.#entries.values()].filter(({ checkout }) => checkout !== this.#options.workspace);
  }

  /** Undefined if there is no room, because every child is busy. */
  #entryFor(checkout: string): Entry | undefined {
    if (this.#closed) throw new Refusal('The proxy is closing.');
    const isWorkspace = checkout === this.#options.workspace;
    const known = this.#entries.get(checkout);
    if (known && (isWorkspace || isInSameFolder(known))) return known;
    if (known) this.#retire(known);
    const others = this.#others();
    if (!isWorkspace && others.length >= this.#options.maxChildren) {
      const [oldest] = others.filter(({ calls }) => calls === 0).sort((a, b) => a.lastUsed - b.lastUsed);
      if (!oldest) return undefined;
      this.#retire(oldest);
    }
    return this.#add(checkout);
  }

  #add(checkout: string): Entry {
    const started = this.#options.start(checkout);
    const startedAt = Date.now();
    const ready = started
      .then(async (child) => {
        void child.lost.then(() => this.#retire(entry));
        await this.#options.prepare(child);
        this.#failures.delete(checkout);
        return child;
      })
      .catch((cause: unknown) => {
        if (checkout === this.#options.workspace) throw cause;
        const error = new NotStarted(briefly(cause));
        const rest = this.#failures.has(checkout)
          ? RETRY_FACTOR * Math.min(Date.now() - startedAt, START_WAIT_MS)
          : 0;
        this.#failures.set(checkout, { error, retryAt: Date.now() + rest });
        throw error;
      });
    // The child goes on starting, and gets the calls once it is ready.
    const overdue = delay(START_WAIT_MS, undefined, { ref: false }).then(() => {
      throw new NotStarted(`it has not started within ${START_WAIT_MS / 1000} seconds.`);
    });
    overdue.catch(() => {});
    const folder = unlessMissing(() => folderIdentity(checkout));
    const entry = { checkout, folder, started, ready, overdue, calls: 0, lastUsed: startedAt };
    ready.catch(() => this.#retire(entry));
    this.#entries.set(checkout, entry);
    return entry;
  }

  #retire(entry: Entry): void {
    if (this.#entries.get(entry.checkout) !== entry) return;
    this.#entries.delete(entry.checkout);
    const stopping = entry.started
      .then((child) => child.stop())
      .catch(() => {})
      .finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
    this.#events.emit('room');
  }

  #sweep(): void {
    for (const entry of this.#others().filter(({ calls }) => calls === 0)) {
      const isIdle = Date.now() - entry.lastUsed >= this.#options.idleMs;
      if ((isIdle && !this.#options.isWatched(entry.checkout)) || isRemoved(entry)) this.#retire(entry);
    }
  }
}
