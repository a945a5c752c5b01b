// From what the user typed to the checkouts and files that are meant.
import { basename, dirname, join } from 'node:path';
import { contains } from '../../paths/containment.ts';
import { suggest } from '../../store/suggest.ts';
import { exists, folded, ignoresCase, realPath } from '../../system/files.ts';
import { nearestExisting } from '../../system/mounts.ts';
import { Refusal } from '../../system/refusal.ts';
import type { SavedCheckout } from '../checkouts.ts';
import { type History, isHeldBy, locate, readHistory, savedAround } from '../history.ts';
import { isWithin } from '../names.ts';
import type { Point, Store } from '../store.ts';

export interface TypedPath {
  typed: string;
  /** Its absolute form. */
  path: string;
}

export interface Target {
  history: History;
  inner: string;
}

const hasFiles = ({ history, inner }: Target): boolean =>
  inner === '' || history.files.some(({ path }) => isWithin(inner, path));

/** A removed worktree may be named by its folder's name alone, or by its branch. */
function removedNamed(store: Store, saved: SavedCheckout[], typed: string): History | undefined {
  const found = saved
    .filter(({ checkout }) => !checkout)
    .map((one) => readHistory(store, one))
    .filter(({ path, points }) => basename(path) === typed || points[0]?.branch === typed);
  if (found.length <= 1) return found[0];
  throw new Refusal(
    `"${typed}" could mean any of these removed worktrees. Give its path.\n${found.map(({ path }) => `  ${path}`).join('\n')}`,
  );
}

/** On a volume that ignores case, how the save points spell a real path. The disk cannot tell for what is gone. */
function savedSpelling(store: Store, saved: SavedCheckout[], real: string): string | undefined {
  const wanted = folded(real);
  const spelled = saved
    .filter(({ path }) => contains(folded(path), wanted))
    .flatMap((one) => [one.path, ...readHistory(store, one).files.map(({ path }) => join(one.path, path))])
    .find((path) => contains(wanted, folded(path)));
  return spelled?.split('/').slice(0, real.split('/').length).join('/');
}

/** Finds what a path names among the save points. Histories that are read once are kept in `known`. */
export async function findTarget(
  store: Store,
  cwd: string,
  { typed, path }: TypedPath,
  known = new Map<string, History>(),
): Promise<Target | undefined> {
  const at = async (real: string): Promise<Target | undefined> => {
    const found = locate(await savedAround(store, real), real);
    if (!found) return undefined;
    const history = known.get(found.saved.path) ?? readHistory(store, found.saved);
    known.set(history.path, history);
    return [{ history, inner: found.inner }].find(hasFiles);
  };
  const inAnotherCase = async (real: string): Promise<Target | undefined> => {
    if (!ignoresCase(nearestExisting(real))) return undefined;
    const saved = [...(await savedAround(store, real)), ...(await savedAround(store, cwd))];
    const spelled = savedSpelling(store, saved, real);
    return spelled === undefined ? undefined : at(spelled);
  };
  // A symlink stands for itself if it was saved, and may also have taken a saved folder's place.
  const target =
    (await at(join(realPath(dirname(path)), basename(path)))) ??
    (await at(realPath(path))) ??
    (await at(path)) ??
    (await inAnotherCase(realPath(path)));
  if (target || exists(path)) return target;
  const history = removedNamed(store, await savedAround(store, cwd), typed);
  return history && { history, inner: '' };
}

interface Wish {
  history: History;
  paths: string[];
  from: Point | undefined;
}

/** One wish for each checkout that is meant. With no path and no id it is the one at `cwd`, if that has save points. */
export async function readWishes(
  store: Store,
  cwd: string,
  typedPaths: TypedPath[],
  id: string | undefined,
): Promise<Wish[]> {
  const list = suggest(store.root, 'saves', '-C', cwd);
  const pointIn = ({ points }: History): Point | undefined => points.find((point) => String(point.id) === id);
  if (typedPaths.length === 0) {
    const around = await savedAround(store, cwd);
    const meant = id === undefined ? [locate(around, cwd)?.saved ?? []].flat() : around;
    const wishes = meant
      .map((saved) => readHistory(store, saved))
      .map((history) => ({ history, paths: [], from: pointIn(history) }));
    if (id !== undefined && !wishes.some(({ from }) => from))
      throw new Refusal(`This project has no save point "${id}".`, list);
    return wishes.filter(({ from }) => id === undefined || from);
  }
  const [known, wishes] = [new Map<string, History>(), new Map<string, Wish>()];
  for (const typedPath of typedPaths) {
    const target = await findTarget(store, cwd, typedPath, known);
    if (!target)
      throw new Refusal(`No save point has ${typedPath.path}. If it was committed, git has it.`, list);
    const { history, inner } = target;
    const from = pointIn(history);
    if (
      id !== undefined &&
      !(
        from &&
        (inner === '' || history.files.some((file) => isHeldBy(from, file) && isWithin(inner, file.path)))
      )
    )
      throw new Refusal(
        `No save point "${id}" has ${typedPath.path}.`,
        suggest(store.root, 'saves', join(history.path, inner)),
      );
    wishes.set(history.path, { history, from, paths: [...(wishes.get(history.path)?.paths ?? []), inner] });
  }
  return [...wishes.values()];
}
