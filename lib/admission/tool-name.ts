// What a tool's name says of it. Every MCP call's hook asks this, so it imports nothing.

const wordSet = (words: string): Set<string> => new Set(words.split(' '));

const WRITING_VERBS = wordSet(
  'write overwrite rewrite edit multiedit patch replace insert append prepend delete remove erase truncate move rename ' +
    'rm rmdir mv mkdir unlink chmod',
);
/** These write only with one of the objects below: `create_file` does, and `create_issue` does not. */
const VAGUE_VERBS = wordSet('create make save update modify apply put touch format copy');
const OBJECTS = wordSet('file directory directorie dir folder line symbol cell notebook patch diff edit');
/** These write only right after `git`. */
const GIT_VERBS = wordSet('add apply checkout clean commit rebase reset restore revert switch');
/** Before the verb these make it a noun, as in `get_edit`. */
const READING_VERBS = wordSet(
  'get list read view show find search check can is has explain describe validate test',
);
/** Before the verb or at the end, these leave it open whether a call changes anything. An editor also views. */
const HEDGES = wordSet('preview dryrun simulate plan suggest propose prepare history info status editor');

/** `deleteLines`, `delete-lines` and `DELETE_LINES` have the same words. */
export const wordsOf = (name: string): string[] =>
  name
    .split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase().replace(/^(write|edit|delete|create)(file|dir)$/, '$1 $2'))
    .flatMap((words) => words.split(' '))
    .filter(Boolean);

function isWritingVerb(word: string, index: number, words: string[]): boolean {
  if (WRITING_VERBS.has(word) || (GIT_VERBS.has(word) && words[index - 1] === 'git')) return true;
  const others = words.toSpliced(index, 1);
  return VAGUE_VERBS.has(word) && others.some((other) => OBJECTS.has(other.replace(/s$/, '')));
}

export function nameSaysWrites(name: string): boolean {
  const words = wordsOf(name);
  const at = words.findIndex(isWritingVerb);
  if (at === -1) return false;
  const before = words.slice(0, at);
  if (words.includes('dry') || [...before, ...words.slice(-1)].some((word) => HEDGES.has(word))) return false;
  const isSecondVerb = /( and \w+|(find|search) replace)$/.test([...before, words[at]].join(' '));
  return isSecondVerb || !before.some((word) => READING_VERBS.has(word));
}

const MOVES_A_FILE = /\b(copy|move|rename) (file|dir|director(y|ie)|folder)s?$|\bmv$/;
const EITHER_END = /^(source|src|from|destination|dest|dst|target|to)s?$/i;

/** To `move_file`, even a bare `destination: "notes"` is a path. Such an argument gets a name that says so. */
export const withPathNames = (name: string, args: Record<string, unknown>): Record<string, unknown> =>
  MOVES_A_FILE.test(wordsOf(name).join(' '))
    ? Object.fromEntries(
        Object.entries(args).map(([key, value]) => [EITHER_END.test(key) ? `${key} path` : key, value]),
      )
    : args;
