// Which of a call's arguments are paths. A schema does not say, so their names have to.
import { fileURLToPath } from 'node:url';
import { isRecord } from '../formats/json.ts';

const PATH_NAME = /(path|file|filename|dir|directory|directorie|folder|cwd|root|worktree)s?$/;
/** These name other things too, so their value must look like a path. */
const VAGUE_NAME =
  /^(source|src|destination|dest|dst|target|from|to|input|output|uri|url|repo|repository|project|workspace|location)s?$/;
const CONTENT_NAME = /^(content|text|body|data|json|value)s?$/;

const MAX_PATH_LENGTH = 4096;
const MAX_DEPTH = 8;

/** `targetUri`, `file_name` and `FILE-PATH` end in `uri`, `filename` and `path`. */
const lastWord = (name: string): string =>
  name
    .replace(/file[_-]?name/i, '_filename')
    .split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/)
    .findLast(Boolean)
    ?.toLowerCase() ?? '';

/** The path in a `file:` URI. Undefined for any other URI, and for one that names another host. */
export function pathOfUri(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

function pathIn(value: string, word: string): string | undefined {
  const isNamed = PATH_NAME.test(word) && !/^profiles?$/.test(word);
  if (value.length > MAX_PATH_LENGTH || !(isNamed || (VAGUE_NAME.test(word) && value.includes('/'))))
    return undefined;
  // A file's name may have a colon, but under such a key `data:text/html` and `localhost:3000/a` are addresses.
  const uri = /^ur[il]s?$/.test(word) ? /^[a-z][\w+.-]*:/i : /^(file:\/|[a-z][\w+.-]*:\/\/)/i;
  const path = uri.test(value) ? pathOfUri(value) : value;
  return path && !path.includes('\n') && !path.includes('\0') ? path : undefined;
}

function collect(value: unknown, word: string, depth: number): string[] {
  if (typeof value === 'string') return [pathIn(value, word) ?? []].flat();
  if (depth > MAX_DEPTH || CONTENT_NAME.test(word)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => collect(item, word, depth + 1));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, item]) => collect(item, lastWord(name), depth + 1));
}

/** The paths in a call's arguments, as they were written, relative ones too. */
export const pathArguments = (args: unknown): string[] => collect(args, '', 0);

export const expandHome = (path: string, home: string | undefined): string =>
  home && (path === '~' || path.startsWith('~/')) ? home + path.slice(1) : path;
