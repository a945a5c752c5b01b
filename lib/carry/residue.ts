// Residue: whatever still names a project's old path. No list of a client's files stays whole, so this searches.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { agents } from '../agents/index.ts';
import type { ResiduePlace } from '../agents/contract/sessions.ts';
import { type MentionFinder, mentionFinder, newSpelling, replaceMentions } from '../paths/mentions.ts';
import type { Shift } from '../paths/shift.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { errorCode } from '../system/refusal.ts';
import { printable } from '../system/text.ts';
import { entryAt } from '../system/tree.ts';

interface Residue {
  file: string;
  oldPath: string;
  /** None for a symlink. */
  lines: number[];
}

interface ResidueSearch {
  root: Root;
  shifts: Shift[];
  /** The folders that may hold an agent's project settings, and git's folders. */
  checkouts: string[];
  gitFolders: string[];
  /** For a plan: where a file will be, and what it will hold then. */
  pathAfter?: (file: string) => string;
  textAfter?: (file: string, text: string) => string;
  /** The new targets of the symlinks that the plan changes. */
  links?: Map<string, string>;
}

const LARGEST_FILE = 16 * 2 ** 20;

const LOG_OR_CACHE =
  /^(\.?(.+[-_])?caches?|logs?|\.?tmp|node_modules|\.git|\.venv|__pycache__|.+\.(log|sqlite.*|db))$/i;

/** git's history, its indexes, its last messages, and rootbound's own records. */
const GIT_HISTORY =
  /(^|\/)(objects\/(?!info$|info\/alternates$).+|refs|reftable|lfs|rootbound|index|packed-refs|FETCH_HEAD|\w+MSG|[^/]+\.sample)$/;

const NO_ACCESS = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP'];

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (NO_ACCESS.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** A place's files and symlinks. A link to a folder is followed only at the top, where dotfile managers put theirs. */
function* filesIn(place: ResiduePlace, stores: Set<string>, below = ''): Generator<string> {
  const { path: top, except } = place;
  if (below === '') yield top;
  for (const entry of ifReadable(() => readdirSync(join(top, below), { withFileTypes: true })) ?? []) {
    const name = join(below, entry.name);
    if (LOG_OR_CACHE.test(entry.name) || except?.test(name) || stores.has(join(top, name))) continue;
    if (!entry.isDirectory()) yield join(top, name);
    if (entry.isDirectory() || (entry.isSymbolicLink() && below === '')) yield* filesIn(place, stores, name);
  }
}

function filesToSearch({ root, checkouts, gitFolders }: ResidueSearch): string[] {
  const parts = agents.flatMap(({ sessions }) => sessions.residue ?? []);
  const { HOME, XDG_CONFIG_HOME = HOME && join(HOME, '.config') } = root.env;
  const ofAgents = parts.flatMap((part) => part.places(root));
  // A store can lie in a project, and only its agent knows which of its files are history.
  const stores = new Set(ofAgents.filter(({ except }) => except).map(({ path }) => path));
  const places: ResiduePlace[] = [
    ...checkouts.flatMap((folder) =>
      ['.rootbound.json', ...parts.flatMap(({ projectPaths }) => projectPaths)].map((name) => ({
        path: join(folder, name),
        except: /^worktrees$/,
      })),
    ),
    ...gitFolders.map((path) => ({ path, except: GIT_HISTORY })),
    // `includeIf "gitdir:..."` and `safe.directory` go by path.
    ...(HOME ? [{ path: join(HOME, '.gitconfig') }] : []),
    ...(XDG_CONFIG_HOME ? [{ path: join(XDG_CONFIG_HOME, 'git/config') }] : []),
  ];
  return [...ofAgents, ...places.filter(({ path }) => !stores.has(path))].flatMap((place) => [
    ...filesIn(place, stores),
  ]);
}

function textOf(file: string): string {
  const stats = ifReadable(() => statSync(file));
  const bytes =
    stats?.isFile() && stats.size <= LARGEST_FILE ? ifReadable(() => readFileSync(file)) : undefined;
  return bytes && !bytes.subarray(0, 8192).includes(0) ? bytes.toString() : '';
}

/** Takes off the escapes with which JSON and TOML may write a path. */
const unescaped = (text: string): string =>
  text.replace(/\\(?:u(?!000a)([\da-f]{4})|([\\/"])|[nt])/gi, (_, code?: string, character = ' ') =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (character as string),
  );

/** What the original of a copy has is no residue where the copy has been given the same. */
function hasTwin(text: string, passage: string, find: MentionFinder, home: string | undefined): boolean {
  const twin = replaceMentions(passage, find(passage), (mention) => newSpelling(mention, home));
  return text.replace(/\\(?=[*?[\]()])/g, '').includes(twin);
}

function residueIn(file: string, written: string, find: MentionFinder, home: string | undefined): Residue[] {
  const text = unescaped(written);
  const lines = new Map<string, Set<number>>();
  let [line, counted] = [1, 0];
  for (const { shift, start, end } of find(text)) {
    for (; counted < start; counted++) if (text[counted] === '\n') line++;
    const before = /["\n]?[^"\n]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '';
    const after = /^[^"\n]*["\n]?/.exec(text.slice(end, end + 200))?.[0] ?? '';
    if (shift.mode !== 'move' && hasTwin(text, before + text.slice(start, end) + after, find, home)) continue;
    lines.set(shift.from, (lines.get(shift.from) ?? new Set<number>()).add(line));
  }
  return [...lines].map(([oldPath, numbers]) => ({ file, oldPath, lines: [...numbers] }));
}

export function findResidue(search: ResidueSearch): Residue[] {
  const { root, shifts, pathAfter = (file) => file, textAfter = (_, text) => text } = search;
  const find = mentionFinder(shifts, root.env.HOME, ['folder', 'pattern', 'remote']);
  const files = new Set(filesToSearch(search));
  const read = new Set<string>();
  return [...files].flatMap((present) => {
    const file = pathAfter(present);
    const target = ifReadable(() => entryAt(present))?.isSymbolicLink() ? readlinkSync(present) : undefined;
    const [link] = find(search.links?.get(file) ?? target ?? '');
    if (link) return [{ file, oldPath: link.shift.from, lines: [] }];
    // A linked file is edited where it really lies, or by the name that its client knows.
    const real = target === undefined ? present : (ifReadable(() => realPath(present)) ?? present);
    if (read.has(real)) return [];
    read.add(real);
    const text = textOf(present);
    return text ? residueIn(file, textAfter(real, text), find, root.env.HOME) : [];
  });
}

/** A place in a line. It never shows the text around the path, which may hold a secret. */
export function describeResidue({ file, oldPath, lines: [first, ...others] }: Residue): string {
  if (first === undefined) return printable(`${file} is a link that still leads into ${oldPath}.`);
  const shown = others.length > 9 ? [...others.slice(0, 9), '...'] : others;
  const also =
    others.length > 0 ? `, as ${others.length > 1 ? 'do lines' : 'does line'} ${shown.join(', ')}` : '';
  return printable(`${file}:${first} still names ${oldPath}${also}.`);
}
