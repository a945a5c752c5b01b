// The index only rules files out, and only those whose stamp it knows. Every hit is read from the file itself.
import { LRUCache } from 'lru-cache';
import { findCheckout } from '../../checkout/checkout.ts';
import type { Root } from '../../store/root.ts';
import { Refusal } from '../../system/refusal.ts';
import { type Manifest, NO_TEXT, placesIn, UNINDEXED } from '../index/manifest.ts';
import { type IndexAnswer, IndexReader } from '../index/reader.ts';
import { isCurrent, listFiles, type Listing } from '../listing.ts';
import { pacer } from '../pacer.ts';
import { type Tree, treeAt } from '../tree.ts';
import { type Batch, batchesOf, type Change, changesIn, share, untaken } from './changes.ts';
import { findDefinitions } from './definitions.ts';
import { type Query, readingsOf } from './query.ts';
import type { FileHits, Hit, ScanJob, ScanReport, ScanResult } from './scan.ts';
import { type Scope, scopeOf } from './scope.ts';
import { Threads } from './threads.ts';

interface SearchRequest {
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

const views = new LRUCache<string, View>({ max: 16 });
const scanners = new Threads<ScanJob, ScanReport>('scan', 16);

function viewOf(tree: Tree): View {
  const name = [tree.indexFile, tree.key, tree.path].join('\0');
  const view = views.get(name) ?? { tree, index: new IndexReader(tree) };
  views.set(name, view);
  return view;
}

async function scan(
  { path }: Tree,
  { files, query, shared = share([]) }: Pick<ScanJob, 'files' | 'query'> & Partial<ScanJob>,
  cancelled?: AbortSignal,
): Promise<ScanReport> {
  if (files.length + shared.batches.length === 0) return { found: [], unread: [], left: 0, changes: [] };
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, SCAN_MS + GRACE_MS);
  cancelled?.addEventListener('abort', abort);
  try {
    cancelled?.throwIfAborted();
    const job = { top: path, files, query, shared, deadline: Date.now() + SCAN_MS };
    return await scanners.run(job, stop.signal);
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

/** Other checkouts' calls get their turn between batches. */
async function changesHere({ path }: Tree, ...lists: Iterable<Batch>[]): Promise<Change[]> {
  const changes = [];
  const pace = pacer();
  for (const list of lists) {
    for (const batch of list) {
      await pace();
      changes.push(...changesIn(path, batch));
    }
  }
  return changes;
}

function isRefreshDue(changes: Change[]): boolean {
  const overdue = changes.filter(({ settled }) => settled);
  const bytes = overdue.reduce((sum, { size }) => sum + size, 0);
  return overdue.length > REFRESH_AFTER.files || bytes > REFRESH_AFTER.bytes;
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
    return { index, ...(await scan(view.tree, { files: listing.files.filter(scope), query }, signal)) };

  const { manifest, blobs } = index;
  if (view.aligned?.listing !== listing || view.aligned.manifest !== manifest) {
    view.aligned = { listing, manifest, places: placesIn(manifest, listing.files) };
  }
  const { places } = view.aligned;
  const likely = listing.files.filter((file, position) => {
    const blob = manifest.blobs[places[position] ?? -1] ?? NO_TEXT;
    return (blob === UNINDEXED || (blobs?.has(blob) ?? blob !== NO_TEXT)) && scope(file);
  });
  const own = batchesOf(listing.files, places, manifest.stamps, scope);
  // A thread reads the likely files while this one looks for changes, and then helps with up to half of that.
  const shared = share(own.splice(0, Math.floor(own.length / 2)));
  const [first, ownChanges] = await Promise.all([
    scan(view.tree, { files: likely, query, shared }, signal),
    changesHere(view.tree, own, untaken(shared)),
  ]);
  const changes = [...first.changes, ...ownChanges];
  if (isRefreshDue(changes)) view.index.refresh();
  const done = new Set(likely);
  const files = changes.map(({ file }) => file).filter((file) => !done.has(file));
  const second = await scan(view.tree, { files, query }, signal);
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
