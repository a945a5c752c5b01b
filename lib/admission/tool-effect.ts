// Whether a proxied tool writes. Many servers annotate nothing, so a plain name has to count.
import { type DeclaredTool, declaresWrites, isListedTool } from '../ledger/tool-call.ts';

type ToolEffect = 'writes' | 'reads' | 'unknown';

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

function nameSaysWrites(name: string): boolean {
  const words = wordsOf(name);
  const at = words.findIndex(isWritingVerb);
  if (at === -1) return false;
  const before = words.slice(0, at);
  if (words.includes('dry') || [...before, ...words.slice(-1)].some((word) => HEDGES.has(word))) return false;
  const isSecondVerb = /( and \w+|(find|search) replace)$/.test([...before, words[at]].join(' '));
  return isSecondVerb || !before.some((word) => READING_VERBS.has(word));
}

/** A copy only reads its source, which may well lie in another checkout. */
export const writtenArguments = (
  name: string,
  args: Record<string, unknown> = {},
): Record<string, unknown> =>
  wordsOf(name).includes('copy')
    ? Object.fromEntries(Object.entries(args).filter(([key]) => !/^(source|src|from)/i.test(key)))
    : args;

/** The arguments that name what a tool deletes or moves away. `delete_file` has some, and `delete_lines` none. */
export function deletedArguments(name: string, args: Record<string, unknown> = {}): Record<string, unknown> {
  const [, verb] =
    /\b(delete|remove|rm|rmdir|unlink|move|rename|mv)( (file|dir|director(y|ie)|folder|path)s?)?$/.exec(
      wordsOf(name).join(' '),
    ) ?? [];
  if (verb === undefined) return {};
  const isGone = /^(move|rename|mv)$/.test(verb)
    ? /^(source|src|from|old)/i
    : /^(?!.*(root|repo|cwd|project|workspace|worktree))/i;
  return Object.fromEntries(Object.entries(args).filter(([key]) => isGone.test(key)));
}

export function toolEffect(
  tool: DeclaredTool,
  { writes, reads }: Record<'writes' | 'reads', string[]>,
): ToolEffect {
  if (isListedTool(tool.name, writes) || declaresWrites(tool)) return 'writes';
  if (isListedTool(tool.name, reads) || tool.annotations?.readOnlyHint === true) return 'reads';
  return nameSaysWrites(tool.name) ? 'writes' : 'unknown';
}
