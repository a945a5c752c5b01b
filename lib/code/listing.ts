// git says which files a tree has. Asking takes as long as all the rest of a search, so the answer is kept
// together with the stamps of everything that could change it: folders, ignore files, config and git's index.
import { type Dirent, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { typedPath } from '../paths/containment.ts';
import { makePrivateFolder, writeAtomic } from '../system/durable.ts';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { pacer } from './pacer.ts';
import { hasStamp, newStamps, setStamp, type Stamps, statsOf } from './stamps.ts';
import { type Tree } from './tree.ts';

export interface Listing {
  /** Relative to the tree, and sorted. A file that git tracks may be missing, or a symlink. */
  files: string[];
  sources: string[];
  stamps: Stamps;
}

const MOST_FILES = 500_000;

/** The tree itself, or a repository in it whose files count as the tree's own. */
interface Part {
  path: string;
  checkout: Checkout | undefined;
  run: (args: string[], input?: string) => Promise<string[]>;
}

/** An empty repository beside a plain folder's index lets git apply that folder's ignore files. */
function standInRepository({ indexFile }: Tree): string {
  const gitDir = join(dirname(indexFile), 'empty.git');
  if (!exists(join(gitDir, 'HEAD'))) {
    for (const name of ['objects', 'refs']) makePrivateFolder(join(gitDir, name));
    writeAtomic(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
  }
  return gitDir;
}

function partAt(tree: Tree, path: string, checkout: Checkout | undefined): Part {
  const place = placeAt(tree.root, path);
  if (!checkout) place.env = { ...place.env, GIT_DIR: standInRepository(tree), GIT_WORK_TREE: path };
  const run = async (args: string[], input = ''): Promise<string[]> =>
    (await gitTextAsync(place, args, { input, accept: [1] })).split('\0').slice(0, -1);
  return { path, checkout, run };
}

/** The files outside the tree that decide what git tracks and ignores, whether or not they exist yet. */
async function settingsOf({ root: { env } }: Tree, { path, checkout, run }: Part): Promise<string[]> {
  const home = env.HOME ?? '/';
  const shared = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git');
  const named = (await run(['config', '--list', '--show-origin', '-z'])).flatMap(
    (field) => /^(?:file:|core\.excludesfile\n)(.+)$/s.exec(field)?.[1] ?? [],
  );
  return [
    ...[...new Set(named)].map((file) => typedPath(file, path, home)),
    join(home, '.gitconfig'),
    join(shared, 'config'),
    join(shared, 'ignore'),
    ...(checkout ? [join(checkout.gitDir, 'index'), join(checkout.commonDir, 'info/exclude')] : []),
  ];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('/')));

/** Every folder that holds a listed file, and whether it is a real one: git may track files where a symlink now is. */
function foldersOf(top: string, names: Iterable<string>): Map<string, boolean> {
  const folders = new Map([['', true]]);
  const visit = (folder: string): boolean => {
    let isReal = folders.get(folder);
    if (isReal === undefined) {
      isReal = visit(parentOf(folder)) && statsOf(`${top}/${folder}`)?.isSymbolicLink() !== true;
      folders.set(folder, isReal);
    }
    return isReal;
  };
  for (const name of names) visit(parentOf(name));
  return folders;
}

async function listPart(tree: Tree, part: Part): Promise<Omit<Listing, 'stamps'>> {
  const [listed, sources] = await Promise.all([
    part.run(['ls-files', '-z', '--cached', '--others', '--exclude-standard']),
    settingsOf(tree, part),
  ]);
  if (listed.length > MOST_FILES) {
    throw new Refusal(
      `${part.path} has more than the limit of ${MOST_FILES} files that git does not ignore.`,
    );
  }
  // A name that ends in a slash is a nested repository or worktree.
  const names = new Set(listed.filter((name) => !name.endsWith('/')));
  const folders = foldersOf(part.path, names);
  const inner: [string, Checkout][] = [];
  const pace = pacer();
  // A folder with nothing listed in it may get a file at any time, so it counts too, unless git ignores it.
  for (let round = [...folders.keys()].filter((name) => folders.get(name)); round.length > 0;) {
    const unlisted: string[] = [];
    for (const folder of round) {
      const path = resolve(part.path, folder);
      const entries = entriesOf(path);
      sources.push(path);
      const nested = !folders.has(folder) && entries.some(({ name }) => name === '.git') && checkoutAt(path);
      if (nested) {
        const isSubmodule = names.delete(folder);
        if (isSubmodule || (!part.checkout && nested.kind === 'main')) inner.push([folder, nested]);
        continue;
      }
      for (const entry of entries) {
        if (entry.name === '.gitignore') sources.push(`${path}/.gitignore`);
        if (!entry.isDirectory() || entry.name === '.git') continue;
        const name = folder ? `${folder}/${entry.name}` : entry.name;
        if (!folders.has(name)) unlisted.push(name);
      }
      await pace();
    }
    const asked = unlisted.map((name) => `./${name}\0`).join('');
    const ignored = new Set(
      asked ? await part.run(['check-ignore', '--no-index', '--stdin', '-z'], asked) : [],
    );
    round = unlisted.filter((name) => names.has(name) || !ignored.has(`./${name}`));
  }
  const files = [...names].filter((name) => folders.get(parentOf(name)));
  for (const [folder, checkout] of inner) {
    const listing = await listPart(tree, partAt(tree, checkout.path, checkout));
    for (const name of listing.files) files.push(`${folder}/${name}`);
    for (const source of listing.sources) sources.push(source);
  }
  return { files, sources };
}

/** The files that git tracks or does not ignore, with those of submodules and without nested worktrees. */
export async function listFiles(tree: Tree): Promise<Listing> {
  const started = Date.now();
  const { files, sources } = await listPart(tree, partAt(tree, tree.path, tree.checkout));
  const stamps = newStamps(sources.length);
  for (const [index, source] of sources.entries()) setStamp(stamps, index, statsOf(source, true), started);
  return { files: files.sort(), sources, stamps };
}

export const isCurrent = ({ sources, stamps }: Listing): boolean =>
  sources.every((source, index) => hasStamp(stamps, index, statsOf(source, true)));
