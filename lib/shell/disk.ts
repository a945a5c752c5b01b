// The file system as a command will find it: what is there now, under what its earlier parts change.
import {
  type Dirent,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { realEntry } from '../system/files.ts';
import { hasWildcard, patternMatcher, unescapePattern } from './patterns.ts';
import type { GlobOption } from './state.ts';
import { isKnown, type Stream, UNKNOWN } from './text.ts';

/** `text` is what the command itself puts in a file, if that is known. */
export type Entry =
  { kind: 'file' | 'folder' | 'missing'; text?: Stream | undefined } | { kind: 'link'; target: string };

const MAX_LINKS = 40;
const MAX_PATH = 4096;
const MAX_LISTED = 20_000;
const MAX_SCRIPT_BYTES = 64 * 1024;

/** These are searched last, so that a search which is cut short has seen what people work on. */
export const BULKY = /^(\.git|node_modules|\.?venv|target|vendor|Pods)$/;

/** What we may not read, the command cannot read either. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export class Disk {
  readonly #planned = new Map<string, Entry>();
  readonly #found = new Map<string, Entry>();
  readonly #spelled = new Map<string, string>();
  readonly #listings = new Map<string, Dirent[]>();
  #listed = 0;
  /** Whether a folder went unlisted, so that a glob or `find` may match more. */
  isCutShort = false;
  /** Whether the command ran long ago, so that only what it does itself is known. */
  readonly isPast: boolean = false;

  /** What is at a real path before the command starts. */
  entryBefore(path: string): Entry {
    let entry = this.#found.get(path);
    if (entry) return entry;
    const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
    if (stats?.isSymbolicLink())
      entry = { kind: 'link', target: attempt(() => readlinkSync(path)) ?? UNKNOWN };
    else entry = { kind: !stats ? 'missing' : stats.isDirectory() ? 'folder' : 'file' };
    this.#found.set(path, entry);
    return entry;
  }

  entry(path: string): Entry {
    const planned = this.#planned.get(path);
    if (planned) return planned;
    for (let above = dirname(path); this.#planned.size > 0 && above !== '/'; above = dirname(above))
      if (this.#planned.has(above)) return { kind: 'missing' };
    return this.entryBefore(path);
  }

  /** The longest start of a path that consists of real folders before the command starts. */
  anchorOf(path: string): string {
    let anchor = '/';
    for (const name of path.split('/')) {
      if (this.entryBefore(join(anchor, name)).kind !== 'folder') break;
      anchor = join(anchor, name);
    }
    return anchor;
  }

  /** Notes that the command replaces whatever is at a real path. */
  plan(path: string, entry: Entry): void {
    this.#planned.set(path, entry);
  }

  /** On a volume that ignores case, a name need not be typed as it is stored. */
  #asSpelled(path: string): string {
    if (this.isPast || this.#planned.has(path) || this.entry(path).kind === 'missing') return path;
    const spelled = this.#spelled.get(path) ?? attempt(() => realEntry(path)) ?? path;
    this.#spelled.set(path, spelled);
    return spelled;
  }

  /** The real path of what was typed, with any unknown rest kept. Undefined if not even its start is known. */
  resolve(cwd: string, typed: string, followLast = true): string | undefined {
    const whole = typed.startsWith('/') ? typed : `${cwd}/${typed}`;
    if (typed === '' || typed.startsWith(UNKNOWN) || !whole.startsWith('/') || whole.length > MAX_PATH)
      return undefined;
    const rest = whole.split('/');
    let path = '/';
    for (let links = 0, name = rest.shift(); name !== undefined; name = rest.shift()) {
      if (!isKnown(name)) return rest.includes('..') ? undefined : join(path, name, ...rest);
      // These name the files of whichever process looks.
      if (/^\/(proc$|dev\/(fd|std))/.test(join(path, name))) return undefined;
      const next = this.#asSpelled(join(path, name));
      const entry = this.entry(next);
      if (entry.kind !== 'link' || (rest.length === 0 && !followLast)) path = next;
      else if (++links > MAX_LINKS || entry.target.startsWith(UNKNOWN)) return undefined;
      else {
        rest.unshift(...entry.target.split('/'));
        if (entry.target.startsWith('/')) path = '/';
      }
    }
    return path;
  }

  kindOf(cwd: string, typed: string, followLast = true): Entry['kind'] | undefined {
    const path = this.resolve(cwd, typed, followLast);
    return path !== undefined && isKnown(path) ? this.entry(path).kind : undefined;
  }

  /** The size and times of something that the command has not touched. */
  statsOf(cwd: string, typed: string): Stats | undefined {
    const path = this.resolve(cwd, typed, false);
    return path === undefined || this.isPast || this.#planned.has(path)
      ? undefined
      : attempt(() => lstatSync(path));
  }

  /** Nothing more is listed once one command has had its share. */
  list(cwd: string, typed: string): Dirent[] {
    const path = this.resolve(cwd, typed);
    if (path === undefined || this.#planned.has(path)) return [];
    const known = this.#listings.get(path);
    // `**` reads each folder twice, so what was listed is still given for a while.
    const isPastLimit = this.#listed > (known ? 3 * MAX_LISTED : MAX_LISTED);
    this.isCutShort ||= isPastLimit;
    if (isPastLimit) return [];
    this.#listed += known?.length ?? 0;
    if (known) return known;
    const entries = attempt(() => readdirSync(path, { withFileTypes: true })) ?? [];
    this.#listings.set(path, entries);
    this.#listed += entries.length + 10;
    for (const { name } of entries) this.#spelled.set(join(path, name), join(path, name));
    return entries;
  }

  /** These folders and all below them, but for symlinks. Each ends in a slash or is empty. */
  #withSubfolders(cwd: string, folders: string[], withHidden: boolean): string[] {
    const [first, last]: [string[], string[]] = [[...folders], []];
    for (const queue of [first, last])
      for (const folder of queue)
        for (const entry of this.list(cwd, folder || '.'))
          if (entry.isDirectory() && (withHidden || !entry.name.startsWith('.')))
            (BULKY.test(entry.name) ? last : queue).push(`${folder}${entry.name}/`);
    return first.concat(last);
  }

  glob(cwd: string, pattern: string, options: ReadonlySet<GlobOption>): string[] {
    const [descends, withHidden] = [options.has('globstar'), options.has('dotglob')];
    const fold = (text: string): string => (options.has('nocaseglob') ? text.toLowerCase() : text);
    const segments = pattern.split('/');
    let found = [''];
    for (const [index, segment] of segments.entries()) {
      const slash = index < segments.length - 1 ? '/' : '';
      const matches = patternMatcher(fold(segment));
      if (descends && slash && /^\*\*\*?$/.test(segment))
        found = this.#withSubfolders(cwd, found, withHidden);
      else if (!hasWildcard(segment))
        found = found.map((folder) => folder + unescapePattern(segment) + slash);
      else
        found = found.flatMap((folder) =>
          this.list(cwd, folder || '.')
            .filter(
              ({ name }) =>
                matches(fold(name)) && (withHidden || segment.startsWith('.') || !name.startsWith('.')),
            )
            .map(({ name }) => folder + name + slash),
        );
    }
    const exists = (path: string): boolean =>
      path.endsWith('/') ? this.kindOf(cwd, path) === 'folder' : this.kindOf(cwd, path, false) !== 'missing';
    return found.filter(exists).sort();
  }

  /** The text of a small file that the command has written. */
  readWritten(cwd: string, typed: string, maxBytes = MAX_SCRIPT_BYTES): string | undefined {
    const entry = this.#planned.get(this.resolve(cwd, typed) ?? '');
    const text = entry?.kind === 'file' ? entry.text?.() : undefined;
    return text !== undefined && text.length <= maxBytes ? text : undefined;
  }

  /** The text of a small file, as it will be by then. */
  read(cwd: string, typed: string, maxBytes = MAX_SCRIPT_BYTES): string | undefined {
    const path = this.resolve(cwd, typed);
    if (path === undefined || this.entry(path).kind !== 'file') return undefined;
    if (this.#planned.has(path)) return this.readWritten(cwd, typed, maxBytes);
    const stats = attempt(() => statSync(path));
    return stats?.isFile() && stats.size <= maxBytes ? attempt(() => readFileSync(path, 'utf8')) : undefined;
  }
}

/** For a command that ran long ago. Whatever it names is taken to have been there, and nothing is read. */
export class PastDisk extends Disk {
  override readonly isPast = true;
  readonly #cwd: string;

  constructor(cwd: string) {
    super();
    this.#cwd = cwd;
  }

  override entryBefore(path: string): Entry {
    return { kind: path === '/' || `${this.#cwd}/`.startsWith(`${path}/`) ? 'folder' : 'file' };
  }

  override kindOf(cwd: string, typed: string, followLast = true): Entry['kind'] | undefined {
    const kind = /(^|\/)\.{0,2}$/.test(typed) ? 'folder' : super.kindOf(cwd, typed, followLast);
    return kind === 'file' ? undefined : kind;
  }

  override list(): Dirent[] {
    return [];
  }

  override read(cwd: string, typed: string): string | undefined {
    return this.readWritten(cwd, typed);
  }
}
