import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { exists } from '../../system/files.ts';
import { type FolderIdentity, folderIdentity, isSameFolder } from '../../system/folder-identity.ts';
import { Refusal, unlessMissing } from '../../system/refusal.ts';
import type { Child } from './child.ts';

export interface PoolOptions {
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
  calls: number;
  lastUsed: number;
}

const SWEEP_MS = 2000;

const isInSameFolder = ({ checkout, folder }: Entry): boolean =>
  folder !== undefined && isSameFolder(folder, checkout);

/** A worktree made anew at the same path counts as removed, since the child still stands in the old folder. */
const isRemoved = (entry: Entry): boolean => !isInSameFolder(entry) || !exists(join(entry.checkout, '.git'));

/** One child for each checkout, started on first use. */
export class Pool {
  readonly #options: PoolOptions;
  readonly #entries = new Map<string, Entry>();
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
      const child = await used.ready;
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
    const ready = started.then(async (child) => {
      void child.lost.then(() => this.#retire(entry));
      await this.#options.prepare(child);
      return child;
    });
    const folder = unlessMissing(() => folderIdentity(checkout));
    const entry = { checkout, folder, started, ready, calls: 0, lastUsed: Date.now() };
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
