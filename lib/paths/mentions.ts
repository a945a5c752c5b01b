// Finds a folder's path inside other text, such as a command or a permission rule.
import { basename, dirname, relative } from 'node:path';
import { namesIn } from '../system/files.ts';
import { escapeRegExp, shellWord } from '../system/text.ts';
import { contains } from './containment.ts';
import type { Shift } from './shift.ts';
import { isWindowsPath, nativePath } from './windows.ts';

interface Mention {
  shift: Shift;
  start: number;
  end: number;
  /** How the home folder is written, such as `~`, if the path starts from it. */
  home: string | undefined;
  /**
   * Only a `folder` may be rewritten. A `pattern`, such as `/src/app*`, is about other folders too. A `remote` one,
   * such as `box:/src/app`, is another machine's.
   */
  kind: 'folder' | 'pattern' | 'remote';
}

/** If the text is one argument of a program, `wordsBefore` are that program and its earlier ones. */
export type MentionFinder = (text: string, wordsBefore?: unknown[]) => Mention[];

const HOME_SPELLINGS = ['~', '$HOME', '${HOME}', '"$HOME"', '"${HOME}"'];

/** A path may follow more slashes, as in `Read(//src)` and `file:///src`, or an option, as in `-I/src`. */
const STARTS_PATH = String.raw`(?:(?<![\p{L}\p{N}_.~\}\)\-]/{0,3})|(?<=(?:^|[\s"'])-[a-zA-Z]))`;

/** A full stop ends a sentence, unless the name goes on. */
const ENDS_NAME = String.raw`(?![\p{L}\p{N}\p{M}_~+@-]|\.[\p{L}\p{N}_])`;

const GOES_ON_AS_PATTERN = /^(\.?[*?[{]|["']\*|\$[\w{])/;

/** `host:` or `user@host:` as a word's start. `$PATH:` goes on a list, and the others are schemes of local paths. */
const AFTER_HOST =
  /(^|[\s"'=(,])(?!(file|link|path|portal|sqlite3?|duckdb|unix|bin|lib|src|\$\{?\w*(PATH|DIRS)\}?):)([\w.$-]+@)?(\w[\w.-]*|\$\{?\w+\}?|\[[\da-f:]+\]):["']?$/i;

/** In the command that ssh runs over there. Its own options name files here. */
const AFTER_SSH =
  /(^|[\s"'(;&|/])ssh\s([^;&|"'\n]|"[^"]*"|'[^']*')*(?<![<>]\s*|\s-[iFES]\s*|(File|Path|Agent)=)("[^"]*|'[^']*)?$/;

function kindOf(before: string, after: string): Mention['kind'] {
  if (AFTER_HOST.test(before) || AFTER_SSH.test(before)) return 'remote';
  return GOES_ON_AS_PATTERN.test(after) ? 'pattern' : 'folder';
}

function spellingsOf(path: string, home: string | undefined): { text: string; home?: string }[] {
  if (isWindowsPath(path))
    return [{ text: nativePath(path) }, { text: nativePath(path).replaceAll('\\', '/') }];
  const fromHome =
    home && home !== path && contains(home, path)
      ? HOME_SPELLINGS.map((start) => ({ text: `${start}/${relative(home, path)}`, home: start }))
      : [];
  return [{ text: path }, ...fromHome].flatMap((spelling) =>
    [spelling.text, spelling.text.normalize(), spelling.text.replace(/[ ()&'[\]]/g, '\\$&')].map((text) => ({
      ...spelling,
      text,
    })),
  );
}

/** Folders whose paths start like a shift's, as `app copy` does with `app`. Text that names one names no `app`. */
function lookalikes({ from, to }: Shift): string[] {
  const [parent, name] = [dirname(from), basename(from)];
  let names: string[] = [];
  try {
    names = namesIn(parent);
  } catch {
    // A parent that may not be listed hides its other folders.
  }
  const longer = names.filter((other) => other !== name && other.startsWith(name));
  return [...longer.map((other) => `${parent}/${other}`), ...(to.startsWith(from) ? [to] : [])];
}

/** Finds the old paths of some shifts, by whole segments. A removed worktree's path is nobody's old path. */
export function mentionFinder(
  shifts: readonly Shift[],
  home: string | undefined,
  kinds: Mention['kind'][] = ['folder'],
): MentionFinder {
  const known = new Map<string, Pick<Mention, 'shift' | 'home'> | undefined>();
  const folders = shifts.filter(({ removed }) => !removed);
  if (folders.length === 0) return () => [];
  for (const path of folders.flatMap(lookalikes))
    for (const { text } of spellingsOf(path, home)) known.set(text, undefined);
  for (const shift of folders)
    for (const spelling of spellingsOf(shift.from, home))
      known.set(spelling.text, { shift, home: spelling.home });
  const paths = [...known.keys()]
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|');
  const [quick, exact] = [new RegExp(paths), new RegExp(`${STARTS_PATH}(?:${paths})${ENDS_NAME}`, 'gu')];
  return (text, wordsBefore = []) =>
    (quick.test(text) ? [...text.matchAll(exact)] : []).flatMap(({ 0: path, index: start }) => {
      const found = known.get(path);
      const end = start + path.length;
      const before = [...wordsBefore, text.slice(Math.max(0, start - 300), start)].join(' ');
      const kind = kindOf(before, text.slice(end, end + 2));
      return found && kinds.includes(kind) ? [{ ...found, start, end, kind }] : [];
    });
}

export const replaceMentions = (
  text: string,
  mentions: Mention[],
  spell: (mention: Mention) => string,
): string =>
  mentions.reduceRight(
    (result, each) => result.slice(0, each.start) + spell(each) + result.slice(each.end),
    text,
  );

/** A mention's new path, from the home folder if both are written and lie so. `escape` makes the rest fit its text. */
export function newSpelling(
  { shift: { to }, home: start }: Mention,
  home: string | undefined,
  escape = (path: string): string => path,
): string {
  return start && home && contains(home, to) ? `${start}/${escape(relative(home, to))}` : escape(to);
}

/** The quote that is open at the end of some shell text. */
const openQuote = (text: string): string | undefined =>
  /["']/.exec(text.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["'])[^]*/g, '$1'))?.[0];

/** A path as it must be written after some shell text. */
export function inShell(before: string, path: string): string {
  const quote = openQuote(before);
  if (quote === undefined) return shellWord(path);
  return quote === '"' ? path.replace(/["$`\\]/g, '\\$&') : path.replaceAll("'", `'\\''`);
}
