// Makes one save point of one checkout.
import { join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Checkout } from '../../checkout/checkout.ts';
import { commitNamed, readingAt } from '../../checkout/git.ts';
import { branchOf } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { type Config, readConfig } from '../../store/config.ts';
import { type Root, statePath } from '../../store/root.ts';
import { describeError } from '../../system/refusal.ts';
import { isBusy, sqlite } from '../../system/sqlite.ts';
import { claimRow } from '../checkouts.ts';
import { shortCommand } from '../describe.ts';
import { blobIdOf, hashing, presentFile, SAVE_LIMITS } from '../files.ts';
import type { Makers } from '../marks.ts';
import { isWithin } from '../names.ts';
import { recordOmissions, takeUntold } from '../omissions.ts';
import { pruneAfterSave } from '../prune.ts';
import { emptyScan, type Scan, scanCheckout } from '../scan.ts';
import { type Dropped, type Moment, openStore, type Store, type Version } from '../store.ts';
import { type Danger, threatsOf } from './dangers.ts';
import { keyOf, readVersions, untouched } from './read.ts';
import { recordPoint } from './record.ts';
import { type Chosen, chooseFiles, type Omission } from './select.ts';

type SaveSettings = Config['saves'];

export interface Occasion {
  moment: Moment;
  /** The command, or the tool's name. */
  detail?: string | undefined;
  agent?: string | undefined;
  session?: string | undefined;
}

export interface SaveRequest extends Occasion {
  checkout: Checkout;
  dangers?: Danger[];
  dropped?: Dropped[];
  makers?: Makers | undefined;
  /** How long git may take. After that, only the files in danger and those just written are saved. */
  patienceMs?: number;
  /** In place of that, it gives up with `Overdue`, as it does if there is much to read. */
  givesUp?: boolean;
  /** Asked if there are omissions of which the user has not been told. */
  mayTell?: () => boolean;
}

export interface Saved {
  point: number;
  untold: Omission[];
  /** Whether it has a file that the call may destroy. */
  hasThreatened: boolean;
  /** Whether it has work that the session did not make. */
  hasForeign: boolean;
}

export class Overdue extends Error {}

/** What is read and flushed in a few tenths of a second. */
const LITTLE = { files: 1000, bytes: 16 * 2 ** 20 };

/** A home folder may be a checkout. The root in it holds the store itself, and every transcript. */
async function exclusionOf(
  root: Root,
  top: string,
  { exclude }: SaveSettings,
): Promise<(path: string) => boolean> {
  const isListed = exclude.length > 0 ? (await import('./excluded.ts')).excludedBy(exclude) : () => false;
  const own = [statePath(root), join(root.path, 'projects'), join(root.path, '.credentials.json')]
    .filter((path) => contains(top, path))
    .map((path) => relative(top, path));
  return (path) => own.some((folder) => isWithin(folder, path)) || (path !== '' && isListed(path));
}

/** With no answer from git, the whole checkout is like a folder into which git does not look. */
async function blindScan(root: Root, top: string, fresh: string[]): Promise<Scan> {
  const commit = await commitNamed(readingAt(root, top), 'HEAD').catch(() => undefined);
  const files = fresh.map((path) => ({ path, kind: 'untracked' as const }));
  return { ...emptyScan(), commit: commit ?? null, files, folders: [''] };
}

function isMuch(before: Map<string, Version>, chosen: Chosen[]): boolean {
  const unread = chosen.filter((file) => !untouched(before, file));
  return (
    unread.length > LITTLE.files ||
    unread.reduce((sum, { stats }) => sum + (stats?.size ?? 0), 0) > LITTLE.bytes
  );
}

/** To go back from a restore, its save point needs all that is overwritten, even what is committed. */
function addOverwritten(scan: Scan, top: string, dangers: Danger[]): void {
  const listed = new Set(scan.files.map(({ path }) => path));
  for (const { path } of dangers.filter((danger) => !listed.has(danger.path))) {
    const isEnclosed = scan.folders.some((folder) => isWithin(folder, path));
    const bytes = isEnclosed ? undefined : presentFile(join(top, path))?.bytes;
    scan.files.push(
      bytes ? { path, kind: 'tracked', base: blobIdOf(bytes, scan.commit) } : { path, kind: 'enclosed' },
    );
  }
}

interface Looked {
  scan: Scan;
  chosen: Chosen[];
  omissions: Omission[];
  isPartial: boolean;
}

async function look(root: Root, request: SaveRequest, settings: SaveSettings): Promise<Looked> {
  const { checkout, moment, dangers = [], makers, patienceMs } = request;
  const top = checkout.path;
  const written = [...(makers?.wrote.keys() ?? [])].filter((path) => contains(top, path));
  const fresh = new Set(written.map((path) => relative(top, path)));
  const threatTo = threatsOf(dangers);
  const signal = patienceMs === undefined ? undefined : AbortSignal.timeout(patienceMs);
  const deadline = Date.now() + (patienceMs ?? Infinity);
  let silence: string | undefined;
  const isWanted = (path: string): boolean =>
    fresh.has(path) || (threatTo(path) !== null && threatTo('') === null);
  const isExcluded = await exclusionOf(root, top, settings);
  const scan = await scanCheckout(root, top, { signal, patienceMs, isWanted, isExcluded }).catch(
    (error: unknown) => {
      const isLate = signal?.aborted || Date.now() >= deadline;
      if (request.givesUp && isLate) throw new Overdue();
      if (dangers.length + fresh.size === 0) throw isLate ? new Error('git status took too long.') : error;
      silence = isLate ? 'git status took too long' : describeError(error);
      return blindScan(root, top, [...fresh]);
    },
  );
  if (request.givesUp && scan.files.length > SAVE_LIMITS.point.files) throw new Overdue();
  if (moment === 'restore') addOverwritten(scan, top, dangers);
  const { chosen, omissions } = chooseFiles({
    top,
    scan,
    dangers,
    isExcluded,
    isFresh: (path) => fresh.has(path),
    maxBytes: settings.maxSize,
  });
  if (silence === undefined) return { scan, chosen, omissions, isPartial: false };
  const others = { path: '', reason: `files that the call did not name: ${silence}` };
  return {
    scan,
    chosen,
    omissions: [...omissions.filter(({ path }) => path !== './'), others],
    isPartial: true,
  };
}

function write(store: Store, request: SaveRequest, settings: SaveSettings, looked: Looked): Saved {
  const { checkout, moment, detail, agent = null, session = null, dropped = [], makers, mayTell } = request;
  const { scan, chosen, omissions, isPartial } = looked;
  const [top, head] = [checkout.path, scan.commit];
  const row = claimRow(store, checkout);
  const open = store.all<Version>('SELECT * FROM versions WHERE checkout = ? AND until IS NULL', row.id);
  const before = new Map(open.map((version) => [keyOf(version), version]));
  if (request.givesUp && isMuch(before, chosen)) throw new Overdue();
  const found = readVersions({ store, top, head, before, omissions }, chosen);
  const label = {
    moment,
    detail: detail === undefined ? null : shortCommand(detail),
    agent,
    session,
    head,
    branch: branchOf(checkout) ?? null,
    dropped: dropped.length > 0 ? JSON.stringify(dropped) : null,
  };
  const point = recordPoint({ store, row, top, label, before, found, isPartial, makers });
  recordOmissions(store, row, omissions);
  // A restore is about to read the very save points that could go.
  if (moment !== 'restore') pruneAfterSave(store, row, settings, point);
  const foreign =
    'SELECT count(*) FROM versions WHERE checkout = ? AND until IS NULL AND size > 0 AND maker IS NOT ?';
  return {
    point,
    untold: mayTell ? takeUntold(store, row.id, mayTell) : [],
    hasThreatened: found.some(({ threat, content }) => threat !== null && content !== null),
    hasForeign: store.number(foreign, row.id, makers?.session ?? '') > 0,
  };
}

/** Undefined if `saves.enabled` is off. A restore saves even then, since it is about to overwrite files. */
export async function makeSavePoint(root: Root, request: SaveRequest): Promise<Saved | undefined> {
  const { checkout, moment, givesUp, patienceMs = 0 } = request;
  const deadline = Date.now() + patienceMs;
  const settings = readConfig(root, checkout.path).saves;
  if (!settings.enabled && moment !== 'restore') return undefined;
  // These are loaded while git works.
  const [looked] = await Promise.all([
    look(root, request, settings),
    setImmediate().then(sqlite).then(hashing),
  ]);
  let store: Store | undefined;
  try {
    const opened = (store = openStore(
      root,
      givesUp ? Math.max(0, Math.floor((deadline - Date.now()) / 2)) : undefined,
    ));
    return opened.change(() => write(opened, request, settings, looked));
  } catch (error) {
    throw givesUp && isBusy(error) ? new Overdue() : error;
  } finally {
    store?.close();
  }
}
