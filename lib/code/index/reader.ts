import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { execa } from 'execa';
import { describeError } from '../../system/refusal.ts';
import { connect, query } from '../../system/sqlite.ts';
import { refreshArguments } from '../background.ts';
import type { Tree } from '../tree.ts';
import { discardIndex, hasSchema, isDamage } from './database.ts';
import { type Manifest, manifestDigest, readManifest } from './manifest.ts';

/** `blobs` are those that may have a hit; without it, any may. */
export type IndexAnswer =
  | { kind: 'ready'; manifest: Manifest; blobs: Set<number> | undefined }
  | { kind: 'refreshing' }
  | { kind: 'unusable'; reason: string };

interface Refresh {
  started: number;
  done: Promise<void>;
  outcome?: { failure: string | undefined };
}

const FIRST_WAIT_MS = 10_000;
const RETRY_MS = 60_000;

/** A server's view of one tree's part in the index. It writes nothing, and has the file open only for a look-up. */
export class IndexReader {
  private readonly tree: Tree;
  private loaded: { digest: unknown; manifest: Manifest | undefined } | undefined;
  private latest: Refresh | undefined;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** Asks the index. A tree that it does not know yet gets its first refresh, and a limited wait for that. */
  async ask(needs: string | undefined): Promise<IndexAnswer> {
    const answer = this.lookUp(needs);
    if (answer) return answer;
    const refresh = this.refresh();
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(0, refresh.started + FIRST_WAIT_MS - Date.now()));
      void refresh.done.then(() => resolve(clearTimeout(timer)));
    });
    const { outcome } = refresh;
    const reason = outcome?.failure ?? 'it was removed.';
    return this.lookUp(needs) ?? (outcome ? { kind: 'unusable', reason } : { kind: 'refreshing' });
  }

  /** Starts a refresh, unless one is running or has only just failed. */
  refresh(): Refresh {
    const { latest, tree } = this;
    if (latest && (!latest.outcome || (latest.outcome.failure && Date.now() < latest.started + RETRY_MS))) {
      return latest;
    }
    const child = execa(process.execPath, refreshArguments(tree), {
      cwd: '/',
      env: tree.root.env,
      extendEnv: false,
      stdio: ['ignore', 'ignore', 'pipe'],
      reject: false,
    });
    // A server whose client has left does not stay for it. execa then ends it, and its work so far is kept.
    child.unref();
    (child.stderr as Partial<Socket>).unref?.();
    const refresh: Refresh = {
      started: Date.now(),
      done: child.then(({ failed, stderr, signal }) => {
        refresh.outcome = { failure: failed ? stderr || `its refresh was stopped (${signal}).` : undefined };
      }),
    };
    return (this.latest = refresh);
  }

  private lookUp(needs: string | undefined): IndexAnswer | undefined {
    try {
      return existsSync(this.tree.indexFile) ? this.read(needs) : undefined;
    } catch (error) {
      if (!isDamage(error)) return { kind: 'unusable', reason: describeError(error) };
      discardIndex(this.tree.indexFile);
      return undefined;
    }
  }

  private read(needs: string | undefined): IndexAnswer | undefined {
    const { indexFile, key } = this.tree;
    const database = connect(indexFile, { waitMs: 2000 });
    try {
      // One snapshot, so that the manifest and the blobs agree.
      database.exec('BEGIN');
      const digest = hasSchema(database, indexFile) ? manifestDigest(database, key) : undefined;
      if (digest === undefined) return undefined;
      if (digest !== this.loaded?.digest) this.loaded = { digest, manifest: readManifest(database, key) };
      const { manifest } = this.loaded;
      if (needs === undefined) return manifest && { kind: 'ready', manifest, blobs: undefined };
      const sql = 'SELECT give(json_group_array(rowid)) FROM trigrams WHERE trigrams MATCH given(0)';
      const [[ids] = []] = query(database, sql, needs);
      return manifest && { kind: 'ready', manifest, blobs: new Set(JSON.parse(String(ids)) as number[]) };
    } finally {
      if (database.isTransaction) database.exec('ROLLBACK');
      database.close();
    }
  }
}
