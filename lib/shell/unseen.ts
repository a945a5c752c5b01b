// Notes what the tracer cannot see into, with the places that it may reach.
import type { Invocation, Site } from './invocation.ts';
import { originOf } from './origin.ts';
import { environmentOf } from './state.ts';
import { isKnown } from './text.ts';
import { venvOf } from './venv.ts';

const MAX_PATHS = 1000;
/** What may stand around a path inside a word, as in `a,PATH` or in inline code. */
const AROUND_PATH = /[\s"'=,:;()]+/;

/** A word, an option's value, and the parts with a slash. The gate must take at least these for paths. */
const piecesOf = (word: string): string[] => [
  word,
  word.replace(/^-\w|^[\w-]*=/, ''),
  ...word.split(AROUND_PATH).filter((piece) => piece.includes('/')),
];

function pathsAmong({ state, scope }: Site, words: readonly string[]): string[] {
  const { disk } = scope.tracer;
  const paths = [...new Set(words.flatMap(piecesOf))]
    // In a long text the limit must not cut off what is plainly a path.
    .sort((one, other) => Number(other.includes('/')) - Number(one.includes('/')))
    .slice(0, MAX_PATHS)
    .filter((piece) => piece.includes('/') || (disk?.kindOf(state.cwd, piece) ?? 'missing') !== 'missing')
    .flatMap((piece) => disk?.resolve(state.cwd, piece) ?? []);
  return [...new Set(paths)];
}

function note(site: Site, words: readonly string[], destructive: boolean, program = ''): void {
  const { state, scope } = site;
  const { disk, trace } = scope.tracer;
  if (!disk) return;
  const folder = disk.resolve(state.cwd, '.');
  trace.unseen.push({
    ...originOf(site),
    folder: folder !== undefined && isKnown(folder) ? folder : undefined,
    paths: pathsAmong(site, words),
    destructive,
    venv: venvOf(site, program)?.path,
  });
}

/** A program that may write anything. It is given its arguments, its code and what the command exports. */
export function runsUnseen(call: Invocation, code = ''): void {
  const exported = [...environmentOf(call.state)].filter(([name]) => !/^(HOME|PATH|VIRTUAL_ENV)$/.test(name));
  const words = [...call.args, ...code.split(AROUND_PATH), ...exported.flatMap(([, values]) => values)];
  note(call, words, false, call.typed);
}

/** Something may be deleted or overwritten, but it is not known what, or whether that part runs. */
export const mayDestroy = (site: Site, paths: readonly string[] = []): void => note(site, paths, true);
