// What is not committed in a checkout and its submodules, as git sees it.
import { join } from 'node:path';
import { checkoutAt } from '../checkout/checkout.ts';
import { eachRecord, type GitPlace, readingAt, withoutFilters } from '../checkout/git.ts';
import type { Environment } from '../system/environment.ts';
import { leastCrowdedFirst } from './crowding.ts';
import { blobIdOf, presentFile } from './files.ts';
import { isWithin, pathFrom } from './names.ts';
import { hasPlainIndex } from './plain-index.ts';

/** `enclosed` is for a file in an ignored folder or a nested repository, where git does not look. */
export type FileKind = 'tracked' | 'untracked' | 'ignored' | 'enclosed';

export interface Uncommitted {
  /** Relative to the checkout. The file may be missing. */
  path: string;
  kind: FileKind;
  /** Its blob in the commit. */
  base?: string | undefined;
  /** What the index has, if that is neither the commit's content nor the file's. */
  staged?: { blob: string; mode: string; repository: string } | undefined;
}

export interface Scan {
  commit: string | null;
  files: Uncommitted[];
  /** Ignored folders and nested repositories. */
  folders: string[];
  submodules: string[];
  /** How many more files there are than `files` can hold. */
  overflow: number;
}

export const emptyScan = (): Scan => ({ commit: null, files: [], folders: [], submodules: [], overflow: 0 });

interface ScanOptions {
  /** Aborts after `patienceMs`, which bounds a blocking call by itself. */
  signal?: AbortSignal | undefined;
  patienceMs?: number | undefined;
  /** Where there are too many files to list, these are the last to be left out. */
  isWanted?: (path: string) => boolean;
  /** These are not listed, unless they are tracked. */
  isExcluded?: (path: string) => boolean;
}

/** Bounds the memory that a home folder takes: at `most` files, only those that matter most are `kept`. */
const LISTED = { most: 40_000, kept: 20_000 };
const GITLINK = '160000';

const STATUS = [
  ...'status --porcelain=v2 -z --branch --no-ahead-behind --no-renames'.split(' '),
  ...'--untracked-files=all --ignored=matching --ignore-submodules=all'.split(' '),
];

const realId = (id = ''): string | undefined => (/^0*$/.test(id) ? undefined : id);

function thinOut(scan: Scan, { isWanted }: ScanOptions): void {
  const rankOf = ({ path, kind }: Uncommitted): number => (isWanted?.(path) ? 0 : kind === 'tracked' ? 1 : 2);
  const kept = new Set(leastCrowdedFirst(scan.files, rankOf).slice(0, LISTED.kept));
  scan.overflow += scan.files.length - kept.size;
  scan.files = scan.files.filter((file) => kept.has(file));
}

function readStatus(scan: Scan, prefix: string, record: string, options: ScanOptions): void {
  const pathOf = (bytes: string): string => join(prefix, pathFrom(bytes));
  if (record.startsWith('?') || record.startsWith('!')) {
    const path = pathOf(record.slice(2));
    if (path.endsWith('/')) scan.folders.push(path.slice(0, -1));
    else if (!options.isExcluded?.(path))
      scan.files.push({ path, kind: record.startsWith('?') ? 'untracked' : 'ignored' });
    if (scan.files.length >= LISTED.most) thinOut(scan, options);
    return;
  }
  const fields = record.split(' ');
  const [type, states = '', , , mode = '', , base, blob = ''] = fields;
  if (type === 'u')
    scan.files.push({ path: pathOf(fields.slice(10).join(' ')), kind: 'tracked', base: realId(fields[8]) });
  if (type === '#' && states === 'branch.oid' && prefix === '')
    scan.commit = /^\w+$/.exec(fields[2] ?? '')?.[0] ?? null;
  if (type !== '1') return;
  const isStagedApart = /^[^.D][^.]$/.test(states) && mode !== GITLINK;
  const staged = isStagedApart ? { blob, mode, repository: prefix } : undefined;
  scan.files.push({ path: pathOf(fields.slice(8).join(' ')), kind: 'tracked', base: realId(base), staged });
}

/** Status says nothing of submodules here, and never of a file that is marked assume-unchanged or skip-worktree. */
function readIndex(
  top: string,
  prefix: string,
  record: string,
  found: Pick<Scan, 'files' | 'submodules'>,
): void {
  if (record.startsWith('H 100') || record.startsWith('H 120')) return;
  const [, tag, mode, base = '', bytes = ''] = /^(.) (\d+) (\w+) \d\t(.*)$/s.exec(record) ?? [];
  const path = join(prefix, pathFrom(bytes));
  if (mode === GITLINK) {
    if (checkoutAt(join(top, path))?.kind === 'main') found.submodules.push(path);
  } else if (tag !== 'M') {
    const file = presentFile(join(top, path));
    if (file && (!file.bytes || blobIdOf(file.bytes, base) !== base))
      found.files.push({ path, kind: 'tracked', base });
  }
}

async function scanRepository(
  place: GitPlace,
  top: string,
  prefix: string,
  scan: Scan,
  options: ScanOptions,
): Promise<void> {
  const { signal } = options;
  const here = { ...place, cwd: join(top, prefix) };
  const hidden: Pick<Scan, 'files' | 'submodules'> = { files: [], submodules: [] };
  const findHidden = async (): Promise<void> => {
    const gitDir = checkoutAt(here.cwd)?.gitDir;
    if (gitDir !== undefined && hasPlainIndex(gitDir)) return;
    const args = ['ls-files', '-z', '-v', '--stage'];
    await eachRecord(here, args, (record) => readIndex(top, prefix, record, hidden), { signal });
  };
  const plain = withoutFilters(here, options.patienceMs);
  await Promise.all([
    eachRecord(plain, STATUS, (record) => readStatus(scan, prefix, record, options), { signal }),
    findHidden(),
  ]);
  for (const file of hidden.files) scan.files.push(file);
  for (const submodule of new Set(hidden.submodules)) {
    scan.submodules.push(submodule);
    await scanRepository(place, top, submodule, scan, options);
  }
}

export async function scanCheckout(
  caller: { env: Environment },
  top: string,
  options: ScanOptions = {},
): Promise<Scan> {
  const scan = emptyScan();
  await scanRepository(readingAt(caller, top), top, '', scan, options);
  // After `git rm --cached` a file is listed twice, and first as a tracked one.
  const files = new Map(scan.files.toReversed().map((file) => [file.path, file]));
  return { ...scan, files: [...files.values()].reverse() };
}

/** The submodule that holds a path, or the empty path. */
export const repositoryHolding = ({ submodules }: Pick<Scan, 'submodules'>, path: string): string =>
  submodules.findLast((submodule) => isWithin(submodule, path)) ?? '';
