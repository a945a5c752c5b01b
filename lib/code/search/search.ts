// The index only rules files out, and only those whose stamp it knows. Every hit is read from the file itself.
import { LRUCache } from 'lru-cache';
import { findCheckout } from '../../checkout/checkout.ts';
import { Refusal } from '../../paths/refusal.ts';
import type { Root } from '../../store/root.ts';
import { type Manifest, NO_TEXT, placesIn, UNINDEXED } from '../index/manifest.ts';
import { type IndexAnswer, IndexReader } from '../index/reader.ts';
import { isCurrent, listFiles, type Listing } from '../listing.ts';
import { pacer } from '../pacer.ts';
import { hasStamp, isSettled, statsOf } from '../stamps.ts';
import { type Tree, treeAt } from '../tree.ts';
import { findDefinitions } from './definitions.ts';
import { type Query, readingsOf } from './query.ts';
import type { FileHits, Hit, ScanJob, ScanResult } from './scan.ts';
import { type Scope, scopeOf } from './scope.ts';
import { Threads } from './threads.ts';

export interface SearchRequest {
  query: string;
  paths?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface SearchResult extends ScanResult {
  kind: Query['kind'];
  index: { kind: 'ready' } | Exclude<IndexAnswer, { kind: 'ready' }>;
  defining: Set<Hit>;
  unparsed: number;
}

/** What is kept of a tree between searches. */
interface View {
  tree: Tree;
  index: IndexReader;
  listing?: Listing;
  aligned?: { listing: Listing; manifest: Manifest; places: Int32Array };
}

const SCAN_MS = 10_000;
const GRACE_MS = 2000;
/** With more changed than this, reading it all for each search costs more than a refresh. */
const REFRESH_AFTER = { files: 100, bytes: 4 * 2 ** 20 };
const STATS_PER_PAUSE = 512;

const views = new LRUCache<string, View>({ max: 16 });
const scanners = new Threads<ScanJob, ScanResult>('code-scan', 16);

function viewOf(tree: Tree): View {
  const name = [tree.indexFile, tree.key, tree.path].join('\0');
  const view = views.get(name) ?? { tree, index: new IndexReader(tree) };
  views.set(name, view);
  return view;
}

async function scan(
  { path }: Tree,
  files: string[],
  query: Query,
  cancelled?: AbortSignal,
): Promise<ScanResult> {
  if (files.length === 0) return { found: [], unread: [], left: 0 };
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, SCAN_MS + GRACE_MS);
  cancelled?.addEventListener('abort', abort);
  try {
    cancelled?.throwIfAborted();
    return await scanners.run({ top: path, files, query, deadline: Date.now() + SCAN_MS }, stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    throw new Refusal(
      'The search took too long and was stopped. Simplify the regular expression, or pass paths.',
    );
  } finally {
    clearTimeout(timer);
    cancelled?.removeEventListener('abort', abort);
  }
}

type Aligned = NonNullable<View['aligned']>;

/** The files in scope that are not as the index knows them. If there are many, it starts a refresh. */
async function changedFiles(
  view: View,
  { listing, manifest, places }: Aligned,
  scope: Scope,
): Promise<string[]> {
  const changed = [];
  const overdue = { files: 0, bytes: 0 };
  const pace = pacer();
  const { files } = listing;
  for (let index = 0; index < files.length; index++) {
    if (index % STATS_PER_PAUSE === 0) await pace();
    const file = files[index] ?? '';
    if (!scope(file)) continue;
    const stats = statsOf(`${view.tree.path}/${file}`);
    if (hasStamp(manifest.stamps, places[index] ?? -1, stats)) continue;
    changed.push(file);
    if (stats && !isSettled(stats, Date.now())) continue;
    overdue.files++;
    overdue.bytes += stats?.size ?? 0;
  }
  if (overdue.files > REFRESH_AFTER.files || overdue.bytes > REFRESH_AFTER.bytes) view.index.refresh();
  return changed;
}

const byFile = (a: Pick<FileHits, 'file'>, b: Pick<FileHits, 'file'>): number => (a.file < b.file ? -1 : 1);

async function scanTree(
  view: View,
  query: Query,
  scope: Scope,
  signal?: AbortSignal,
): Promise<ScanResult & Pick<SearchResult, 'index'>> {
  const [index, listing] = await Promise.all([
    view.index.ask(query.needs),
    view.listing && isCurrent(view.listing) ? view.listing : listFiles(view.tree),
  ]);
  view.listing = listing;
  if (index.kind !== 'ready')
    return { index, ...(await scan(view.tree, listing.files.filter(scope), query, signal)) };

  const { manifest, blobs } = index;
  if (view.aligned?.listing !== listing || view.aligned.manifest !== manifest) {
    view.aligned = { listing, manifest, places: placesIn(manifest, listing.files) };
  }
  const { places } = view.aligned;
  const likely = listing.files.filter((file, position) => {
    const blob = manifest.blobs[places[position] ?? -1] ?? NO_TEXT;
    return (blob === UNINDEXED || (blobs?.has(blob) ?? blob !== NO_TEXT)) && scope(file);
  });
  // A thread reads the likely files while this one looks for changes.
  const [first, changed] = await Promise.all([
    scan(view.tree, likely, query, signal),
    changedFiles(view, view.aligned, scope),
  ]);
  const done = new Set(likely);
  const second = await scan(
    view.tree,
    changed.filter((file) => !done.has(file)),
    query,
    signal,
  );
  return {
    index: { kind: 'ready' },
    found: [...first.found, ...second.found].sort(byFile),
    unread: [...first.unread, ...second.unread].sort(byFile),
    left: first.left + second.left,
  };
}

/** Searches the checkout or plain folder whose top is `path`, as its files are now. */
export async function searchCode(root: Root, path: string, request: SearchRequest): Promise<SearchResult> {
  const [reading, otherReading] = readingsOf(request.query);
  if (findCheckout(path)?.kind === 'bare') {
    throw new Refusal(
      `${path} holds a bare repository, which has no files. Pass one of its worktrees as repo_root.`,
    );
  }
  const view = viewOf(treeAt(root, path));
  const scope = scopeOf(view.tree, request.paths ?? []);
  const attempt = async (query: Query): Promise<Omit<SearchResult, 'defining' | 'unparsed'>> => ({
    kind: query.kind,
    ...(await scanTree(view, query, scope, request.signal)),
  });
  let result = await attempt(reading);
  if (otherReading && result.found.length === 0 && result.left === 0) result = await attempt(otherReading);
  return { ...result, ...(await findDefinitions(path, result.found)) };
}
