// Whether a proxied tool writes. Many servers annotate nothing, so a plain name has to count.
import { type DeclaredTool, declaresWrites, isListedTool } from '../ledger/tool-call.ts';
import { nameSaysWrites, withPathNames, wordsOf } from './tool-name.ts';

type ToolEffect = 'writes' | 'reads' | 'unknown';

/** A copy only reads its source, which may well lie in another checkout. */
export function writtenArguments(name: string, args: Record<string, unknown> = {}): Record<string, unknown> {
  const isWritten = (key: string): boolean =>
    !/^(source|src|from)/i.test(key) || !wordsOf(name).includes('copy');
  return Object.fromEntries(Object.entries(withPathNames(name, args)).filter(([key]) => isWritten(key)));
}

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
  return Object.fromEntries(Object.entries(withPathNames(name, args)).filter(([key]) => isGone.test(key)));
}

export function toolEffect(
  tool: DeclaredTool,
  { writes, reads }: Record<'writes' | 'reads', string[]>,
): ToolEffect {
  if (isListedTool(tool.name, writes) || declaresWrites(tool)) return 'writes';
  if (isListedTool(tool.name, reads) || tool.annotations?.readOnlyHint === true) return 'reads';
  return nameSaysWrites(tool.name) ? 'writes' : 'unknown';
}
